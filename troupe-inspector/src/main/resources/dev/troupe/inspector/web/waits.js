// Who waits for whom, drawn from the actor that holds the others up.
import {h} from './dom.js';
import {count, duration} from './format.js';
import {actorLink, badge, card, empty, message, pager, table, tone, traceLink} from './parts.js';

const branch = ({actor, label, waiters, more}) => h('div.branch',
  h(`div.wait-node.${actor ? tone(actor.state) : 'plain'}`,
    actor && actorLink(actor.path),
    h('span.note', label ?? `${actor.type}, ${count(actor.backlog)} queued`)),
  (waiters.length > 0 || more > 0) && h('div.waiters',
    waiters.map(branch),
    more > 0 && h('div.branch', h('div.wait-node.rest', `and ${count(more)} more`))));

export const waits = ({blockers, longTurns}, summary, query) => [
  card('Who waits for whom', 'arrows point at what an actor waits for',
    blockers.total ? h('div.graph', blockers.items.map(branch)) : empty('No actor is waiting for another.'),
    pager(blockers, 'waits', query, 'blockers')),
  card('Long turns', 'running for a second or more', table(longTurns.items, 'No turn is taking long.',
    ['Actor', row => actorLink(row.actor.path), 'wide'],
    ['State', row => badge(row.actor.state)],
    ['Message', row => message(row.turn.message), 'some'],
    ['At', row => h('span.type.dim', {title: row.frame}, row.frame), 'wide'],
    ['For at least', row => duration(row.turn.turnNanos), 'number'],
    ['Trace', row => traceLink(row.turn.traceId)]), pager(longTurns, 'waits', query)),
];
