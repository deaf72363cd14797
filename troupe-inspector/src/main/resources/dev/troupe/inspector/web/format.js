// Numbers, times and durations as people read them.

const whole = new Intl.NumberFormat('en');
const short = new Intl.NumberFormat('en', {notation: 'compact', maximumSignificantDigits: 3});
const digits = new Intl.NumberFormat('en', {maximumSignificantDigits: 3});
const UNITS = [[86400e9, 'd'], [3600e9, 'h'], [60e9, 'min'], [1e9, 's'], [1e6, 'ms'], [1e3, 'µs'], [1, 'ns']];

export const count = n => whole.format(Math.round(n));
export const compact = n => short.format(n < 10 ? Math.round(n * 10) / 10 : Math.round(n));
export const plural = (n, noun, nouns = noun + 's') => `${count(n)} ${n === 1 ? noun : nouns}`;
export const clock = millis => new Date(millis).toLocaleTimeString('en-GB');
export const words = constant => constant.toLowerCase().replaceAll('_', ' ');

export function duration(nanos) {
  if (nanos == null) return '–';
  const [size, unit] = UNITS.find(([size]) => nanos >= size) ?? UNITS.at(-1);
  return `${digits.format(nanos / size)} ${unit}`;
}

export function ago(millis, now) {
  const nanos = (now - millis) * 1e6;
  const [size, unit] = UNITS.find(([size]) => nanos >= size && size >= 1e9) ?? [];
  return size ? `${Math.floor(nanos / size)} ${unit} ago` : 'just now';
}
