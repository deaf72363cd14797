// What several views share.
import {h} from './dom.js';
import {ago, count, duration, words} from './format.js';

/** Returns the address of a view. A parameter may be a list. */
export function route(view, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters)
    .flatMap(([name, values]) => [values].flat().filter(value => value != null).map(value => [name, value])));
  return `#${view}${query.size ? '?' + query : ''}`;
}

export const card = (title, note, ...body) =>
  h('section.card', {'aria-label': title}, h('div.head', h('h2', title), note && h('span.note', note)), body);

export const empty = text => h('p.empty', text);

/** A column is [heading, row => cell, class]. */
export function table(rows, none, ...columns) {
  if (!rows.length) return empty(none);
  columns = columns.filter(Boolean);
  return h('div.scroll', h('table',
    h('thead', h('tr', columns.map(([heading, , kind = '']) => h(`th.${kind}`, heading)))),
    h('tbody', rows.map(row => h('tr', columns.map(([heading, cell, kind = '']) =>
      h(`td.${kind}`, {'data-heading': typeof heading === 'string' && heading}, cell(row))))))));
}

/** Adds up counts by name. The sum is unknown if one of them is. */
export const sum = counts => Object.values(counts ?? {}).reduce((a, b) => a == null || b == null ? null : a + b, 0);

/** Gives a list's total, and links to its next and first pages. */
export function pager({items, total, atLeast, next}, view, query, parameter = 'after') {
  const to = cursor => route(view, {...Object.fromEntries([...query.keys()].map(key => [key, query.getAll(key)])), [parameter]: cursor});
  return (total > 0 || query.get(parameter)) && h('div.pager',
    h('span.note', `${count(items.length)} of ${atLeast ? 'at least ' : ''}${count(total)}`),
    query.get(parameter) && h('a.link', {href: to(null)}, 'First page'),
    next != null && h('a.link', {href: to(next)}, 'Next page'));
}

export const facts = (...pairs) =>
  h('dl', pairs.filter(pair => pair && pair[1] != null).map(([name, value]) => [h('dt', name), h('dd', value)]));

export function actorLink(path) {
  const cut = path.lastIndexOf('/') + 1;
  return h('a.path', {href: route('actors', {actor: path}), title: path},
    h('span.dim', path.slice(0, cut)), h('span', path.slice(cut)));
}

export const traceLink = id => id && h('a.trace', {href: route('search', {q: id}), title: id}, id);

export const when = (millis, now) => h('time', {title: new Date(millis).toISOString()}, ago(millis, now));

const TONES = {
  good: ['RUNNING', 'COMPLETED', 'UP', 'CAUGHT_UP', 'ACTIVE'],
  warn: ['WAITING', 'STOPPING', 'LEAVING', 'MAILBOX_FULL', 'COMPENSATING', 'UNDOING', 'UNDONE', 'TIMED_OUT', 'BEHIND', 'PAUSED', 'UNKNOWN'],
  bad: ['BACKING_OFF', 'CRASHED', 'FAILED', 'STUCK', 'UNREACHABLE', 'STALLED', 'LEASE_LAPSED'],
};

export const tone = state => Object.keys(TONES).find(name => TONES[name].includes(state)) ?? 'plain';

export const badge = state => h(`span.badge.${tone(state)}`, words(state));

export const chip = (href, chosen, label, times) =>
  h('a.chip', {href, 'aria-current': chosen && 'true'}, label, times != null && h('span.pill', typeof times === 'number' ? count(times) : times));

export const bar = (share, kind = '') =>
  h(`span.bar.${kind}`, h('i', {style: `width: ${Math.min(100, share * 100).toFixed(1)}%`}));

export function mailbox({backlog, capacity}) {
  const share = backlog / capacity;
  return h('span.gauge', bar(share, share >= 0.9 ? 'bad' : share >= 0.5 ? 'warn' : ''),
    h('span', count(backlog), h('span.dim', ` / ${count(capacity)}`)));
}

export const message = ({type, contents}) => [h('span.type', type), contents != null && h('code.contents', contents)];

/** Shows a stack trace, with the frames of the JDK and of Troupe's runtime dimmed. */
export const stack = text => h('pre.stack', {tabindex: 0}, text.split('\n').map(line => h(
  /^\s+(at (java\.base|jdk\.|(\S+\/)?dev\.troupe\.(core|durable|cluster|workflow)\.)|\.\.\. \d+ more)/.test(line) ? 'span.dim' : 'span',
  line + '\n')));

export const turnTable = (turns, now, none) => table(turns, none,
  ['When', turn => when(turn.at, now)],
  ['Message', turn => message(turn.message), 'wide'],
  ['In mailbox', turn => duration(turn.mailboxNanos), 'number'],
  ['In turn', turn => duration(turn.turnNanos), 'number'],
  ['Trace', turn => traceLink(turn.traceId)]);

export const letterTable = (letters, now, none, lastColumn) => table(letters, none,
  ['When', letter => when(letter.at, now)],
  letters[0]?.id ? ['Id', letter => h('span.type', letter.id)] : ['Reason', letter => badge(letter.reason)],
  ['Sent to', letter => actorLink(letter.target), 'some'],
  ['Message', letter => message(letter.message), 'wide'],
  ['Cause', letter => h('span.dim', {title: letter.cause}, letter.cause), 'wide'],
  ['Trace', letter => traceLink(letter.traceId)],
  lastColumn);

export const crashTable = (crashes, now, none, selected) => table(crashes, none,
  ['When', crash => when(crash.at, now)],
  ['Actor', crash => actorLink(crash.path), 'some'],
  ['Exception', crash => h('a.error',
    {href: route('crashes', {kind: crash.kind, crash: crash.id}), title: crash.text, 'aria-current': crash.id === selected && 'true'},
    crash.text), 'wide.widest'],
  ['Trace', crash => traceLink(crash.traceId)]);

/** Lays bars along a time axis. A row is {label, note, spans: [{from, to, kind, title}]}, in milliseconds. */
export function timeline(rows) {
  const spans = rows.flatMap(row => row.spans);
  const start = Math.min(...spans.map(span => span.from));
  const length = Math.max(...spans.map(span => span.to)) - start || 1;
  const percent = millis => (millis / length * 100).toFixed(2) + '%';
  return h('div.timeline',
    h('div.row.axis', h('span'), h('span.track', [0, 1, 2, 3, 4].map(n => h('span', n ? duration(length * n / 4 * 1e6) : '0'))), h('span')),
    rows.map(({label, note, spans, detail}) => h('div.row',
      h('span.label', label),
      h('span.track', spans.map(({from, to, kind, title}) =>
        h(`i.${kind}`, {title, style: `left: ${percent(from - start)}; width: ${percent(to - from)}`}))),
      h('span.number', note),
      detail && h('span.detail', detail))));
}
