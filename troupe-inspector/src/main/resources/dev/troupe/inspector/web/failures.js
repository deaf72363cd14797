// Crashes and dead letters.
import {h} from './dom.js';
import {count, plural, words} from './format.js';
import {actorLink, card, chip, crashTable, empty, facts, letterTable, route, stack, traceLink, when} from './parts.js';

export function crashes({kinds, crash, stackTrace, alike}, {now}) {
  if (!kinds.length) return card('Crashes', null, empty('Nothing has crashed since the inspector started.'));
  return h('div.columns.aside',
    card('Crashes', 'by actor type and exception', h('ul.picks', kinds.map(({actorType, exception, count: times, latest}) => h('li',
      h('a', {href: route('crashes', {kind: latest.kind}), 'aria-current': crash?.kind === latest.kind && 'true'},
        h('b', exception), h('span.pill', count(times)),
        h('span.note', actorType), h('span.note', when(latest.at, now))))))),
    h('div.pile', crash ? [
      card('Stack trace', when(crash.at, now),
        facts(['Actor', actorLink(crash.path)], ['Trace', traceLink(crash.traceId)]), stack(stackTrace)),
      card('Latest of this kind', null, crashTable(alike, now, null, crash.id)),
    ] : card('Stack trace', null, empty('Newer kinds of crashes have taken its place.'))));
}

const tabs = (parts, stored) => parts.includes('stored-letters') && h('div.tabs',
  chip(route('dead-letters'), !stored, 'Recent'), chip(route('stored-letters'), stored, 'In the store'));

export const storedLetters = ({letters}, {now, parts}) => [
  tabs(parts, true),
  card('Stored dead letters', 'the oldest of each type; they stay until they are redelivered or discarded',
    letterTable(letters, now, 'The store holds none.')),
];

export function deadLetters({reasons, letters}, {now, parts, deadLetters: total}, query) {
  const filter = (reason, label, times) => chip(route('dead-letters', {reason}), query.get('reason') === reason, label, times);
  const kept = Object.values(reasons).reduce((a, b) => a + b, 0);
  return [tabs(parts, false), card('Dead letters', kept < total ? `the latest ${count(kept)} of ${count(total)}` : plural(total, 'message') + ' not handled',
    kept > 0 && h('div.chips', filter(null, 'all'),
      Object.entries(reasons).map(([reason, times]) => filter(reason, words(reason), times))),
    letterTable(letters, now, total ? 'None has this reason.' : 'Every message has been handled.'))];
}
