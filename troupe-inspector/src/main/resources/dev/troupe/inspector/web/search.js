import {h} from './dom.js';
import {duration} from './format.js';
import {actorLink, badge, card, crashTable, letterTable, mailbox, message, pager, route, table, timeline} from './parts.js';

const step = ({path, at, mailboxNanos, turnNanos, message: what, running}) => ({
  label: h('span.step', actorLink(path), ' ', h('span.dim', message(what))),
  note: running ? 'running' : turnNanos ? duration(turnNanos) : 'at the crash',
  spans: [
    mailboxNanos != null && {from: at - mailboxNanos / 1e6, to: at, kind: 'plain', title: `${duration(mailboxNanos)} in the mailbox`},
    {from: at, to: at + turnNanos / 1e6, kind: running ? 'active' : 'accent', title: `${duration(turnNanos)} in the turn`},
  ].filter(Boolean),
});

export function search({traceId, actors, stored, storeError, turns, crashes, deadLetters}, {now, workflows}, query) {
  const link = ({type, id, path}) => workflows.includes(type) ? h('a.name.link', {href: route('workflows', {workflow: type, run: id})}, id) : actorLink(path);
  return [
    traceId && card('Trace', h('span.type', traceId), turns.length > 0 && timeline(turns.map(step)),
      h('p.caveat', turns.length ? 'This may be partial. ' : 'No turn of this trace has been seen. ',
        'Turns are recorded on this node while a page is open, and sampled under load. A crash keeps those that were running.')),
    (!traceId || actors.total > 0) && card('Actors', 'alive on this node',
      table(actors.items, 'No live actor matches.',
        ['Actor', actor => actorLink(actor.path), 'wide'],
        ['Type', actor => h('span.type', actor.type), 'some'],
        ['State', actor => badge(actor.state)],
        ['Backlog', mailbox, 'number']),
      pager(actors, 'search', query)),
    (storeError || stored.length > 0) && card('In the store', 'ids that start this way: the first ten of each type',
      table(stored, storeError,
        ['Entity or run', link, 'wide'],
        ['Type', match => h('span.type', match.type), 'some'])),
    crashes.total > 0 && card('Crashes', null, crashTable(crashes.items, now), pager(crashes, 'search', query, 'crashes')),
    deadLetters.total > 0 && card('Dead letters', null, letterTable(deadLetters.items, now), pager(deadLetters, 'search', query, 'letters')),
  ];
}
