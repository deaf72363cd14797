// Crashes and dead letters.
import {h} from './dom.js';
import {count, plural, words} from './format.js';
import {actorLink, card, chip, crashTable, empty, facts, letterTable, message, pager, route, stack, sum, table, traceLink, when} from './parts.js';
import {letterTabs} from './stored.js';

export function crashes({kinds, crash, stackTrace, turns, alike}, {now}) {
  if (!kinds.length) return card('Crashes', null, empty('Nothing has crashed since the inspector started.'));
  return h('div.columns.aside',
    card('Crashes', 'by actor type and exception', h('ul.picks', kinds.map(({actorType, exception, count: times, latest}) => h('li',
      h('a', {href: route('crashes', {kind: latest.kind}), 'aria-current': alike[0]?.kind === latest.kind && 'true'},
        h('b', exception), h('span.pill', count(times)),
        h('span.note', actorType), h('span.note', when(latest.at, now))))))),
    h('div.pile',
      crash ? card('Stack trace', when(crash.at, now),
        facts(['Actor', actorLink(crash.path)], ['Trace', traceLink(crash.traceId)]), stack(stackTrace))
        : card('Stack trace', null, empty('That crash is no longer kept. The log has it.')),
      turns.length > 0 && card('Turns that led to it', 'those still running at the crash; earlier ones are not kept', table(turns, null,
        ['Actor', turn => actorLink(turn.path), 'wide'],
        ['Message', turn => message(turn.message), 'wide'])),
      alike.length > 0 && card('Latest of this kind', `the ${count(alike.length)} that are kept`, crashTable(alike, now, null, crash?.id))));
}

export function deadLetters({reasons, letters}, summary, query) {
  const {now, store, deadLetters: total} = summary;
  const filter = (reason, label, times) => chip(route('dead-letters', {reason}), query.get('reason') === reason, label, times);
  const kept = sum(reasons);
  const stored = sum(store?.deadLetters);
  const none = total ? 'None has this reason.' : ['None since this process started. ',
    stored !== 0 && h('a.error', {href: route('stored-letters')}, stored ? `The store holds ${count(stored)}.` : 'Those in the store have not been counted.')];
  return [letterTabs(summary, false), card('Dead letters', kept < total ? `the latest ${count(kept)} of ${count(total)} are kept` : plural(total, 'message') + ' not handled',
    kept > 0 && h('div.chips', filter(null, 'all'),
      Object.entries(reasons).map(([reason, times]) => filter(reason, words(reason), times))),
    letterTable(letters.items, now, none), pager(letters, 'dead-letters', query))];
}
