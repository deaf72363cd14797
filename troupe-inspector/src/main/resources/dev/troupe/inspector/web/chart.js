// A line chart over the last minutes. The pointer reads off any second, in all charts at once.
import {h, svg} from './dom.js';
import {clock} from './format.js';

const WINDOWS = [30e3, 60e3, 120e3, 180e3];
const GAP_MILLIS = 5000;

/** Where the pointer is, from 0 at the left of a plot to 1 at its right, or null. */
export const pointer = {at: null};

function linear(values) {
  const rough = Math.max(4, ...values) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 1.5, 2, 2.5, 3, 4, 5, 7.5, 10].map(n => n * power).find(n => n >= rough);
  return {ticks: [0, 1, 2, 3, 4].map(n => n * step), place: value => value / (4 * step)};
}

function logarithmic(values) {
  const log = value => Math.log10(Math.max(1, value));
  const low = values.length ? Math.floor(log(Math.min(...values))) : 3;
  const decades = Math.max(2, Math.ceil(log(Math.max(...values))) - low);
  const stride = Math.ceil(decades / 4);
  const steps = Math.ceil(decades / stride);
  return {
    ticks: Array.from({length: steps + 1}, (_, n) => 10 ** (low + n * stride)),
    place: value => (log(value) - low) / (steps * stride),
  };
}

/** Splits points into stretches with no pause in the sampling. */
function stretches(points) {
  const all = [];
  points.forEach((point, index) => {
    if (!index || point.at - points[index - 1].at > GAP_MILLIS) all.push([]);
    all.at(-1).push(point);
  });
  return all;
}

/** A series is {key, label}. */
export function chart(title, points, series, format, {log = false} = {}) {
  const end = points.at(-1)?.at ?? 0;
  const span = WINDOWS.find(millis => !points.length || end - points[0].at <= millis) ?? WINDOWS.at(-1);
  const shown = points.filter(point => end - point.at <= span);
  const scale = (log ? logarithmic : linear)(series.flatMap(({key}) => shown.map(point => point[key]).filter(value => value != null)));
  const x = point => (100 - (end - point.at) / span * 100).toFixed(2);
  const y = value => (100 - scale.place(value) * 100).toFixed(2);
  const distance = point => Math.abs(x(point) - pointer.at * 100);
  const picked = pointer.at == null ? null : shown.toSorted((a, b) => distance(a) - distance(b))[0];
  const read = picked ?? shown.at(-1);

  const lines = series.map(({key}, index) => stretches(shown.filter(point => point[key] != null)).map(stretch => {
    const line = stretch.map(point => `${x(point)},${y(point[key])}`).join(' ');
    return svg('g', {class: `series-${index}`},
      !log && svg('polygon', {points: `${x(stretch[0])},100 ${line} ${x(stretch.at(-1))},100`}),
      svg('path', {d: `M${line}h0`}));
  }));
  return h('section.card.chart', {'aria-label': title},
    h('div.head', h('h2', title), h('span.legend', series.map(({key, label}, index) =>
      h(`span.series-${index}`, h('i'), label, h('b', read?.[key] == null ? '–' : format(read[key])))))),
    h('div.frame',
      h('div.ticks', scale.ticks.toReversed().map(tick => h('span', format(tick)))),
      h('div.plot', svg('svg', {viewBox: '0 0 100 100', preserveAspectRatio: 'none', role: 'img', 'aria-label': title},
        scale.ticks.map(tick => svg('line', {x1: 0, x2: 100, y1: y(tick), y2: y(tick)})),
        lines,
        picked && svg('line', {class: 'cursor', x1: x(picked), x2: x(picked), y1: 0, y2: 100}))),
      h('div.times', h('span', `${span / 1000} s ago`), h('span', picked ? clock(picked.at) : 'now'))));
}
