import {h} from './dom.js';
import {count, duration, plural} from './format.js';
import {actorLink, badge, card, crashTable, empty, letterTable, mailbox, message, table, timeline} from './parts.js';

const step = ({path, at, mailboxNanos, turnNanos, message: what, running}) => ({
  label: h('span.step', actorLink(path), ' ', h('span.dim', message(what))),
  note: running ? 'running' : duration(turnNanos),
  spans: [
    mailboxNanos != null && {from: at - mailboxNanos / 1e6, to: at, kind: 'plain', title: `${duration(mailboxNanos)} in the mailbox`},
    {from: at, to: at + turnNanos / 1e6, kind: running ? 'active' : 'accent', title: `${duration(turnNanos)} in the turn`},
  ].filter(Boolean),
});

export function search({traceId, actors, partial, turns, crashes, deadLetters}, {now}) {
  return [
    traceId && card('Trace', h('span.type', traceId), turns.length ? timeline(turns.map(step))
      : empty('No turn of this trace has been seen. Turns are recorded while a page is open, and sampled under load.')),
    (!traceId || actors.length > 0) && card('Actors',
      partial ? `the first ${count(actors.length)}: type more to narrow it down` : plural(actors.length, 'match', 'matches'),
      table(actors, 'No live actor matches.',
        ['Actor', actor => actorLink(actor.path), 'wide'],
        ['Type', actor => h('span.type', actor.type), 'some'],
        ['State', actor => badge(actor.state)],
        ['Backlog', mailbox, 'number'])),
    crashes.length > 0 && card('Crashes', null, crashTable(crashes, now)),
    deadLetters.length > 0 && card('Dead letters', null, letterTable(deadLetters, now)),
  ];
}
