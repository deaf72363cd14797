// The nodes, and a map of who owns each shard.
import {h} from './dom.js';
import {count, duration} from './format.js';
import {badge, card, empty, pager, table} from './parts.js';

// Steps of the golden angle keep any number of hues apart.
const colour = place => place < 0 ? null : `background: oklch(68% .13 ${(285 + place * 137.5) % 360})`;

export function cluster({ageMillis, stale, nodes, shards, refused}, summary, query) {
  const swatch = place => h('i.shard', {style: colour(place)});
  const owned = (owners, place) => owners.filter(owner => owner === place).length;
  const everyShard = shards.flatMap(({owners}) => owners);
  const label = place => place < 0 ? 'no owner' : `node ${nodes[place].id}`;
  const map = ({type, hosted, owners}) => card(type, hosted ? 'shards by owner' : h('span.error', 'No node hosts this type, so its mail waits.'),
    h('div.shards', owners.map((place, shard) => h('i.shard', {style: colour(place), title: `Shard ${shard}: ${label(place)}`}))),
    h('div.legend.owners', [...nodes.keys(), -1].filter(place => owners.includes(place))
      .map(place => h('span', swatch(place), label(place), h('span.pill', count(owned(owners, place)))))));
  return [
    card('Nodes', stale ? h('span.error', `last read ${duration(ageMillis * 1e6)} ago`) : 'as this node sees them', table([...nodes.entries()], 'This system is in no cluster.',
      ['Node', ([place, node]) => h('span.node', swatch(place), node.id, node.self && h('span.pill', 'this node'))],
      ['System', ([, node]) => node.name, 'some'],
      ['Address', ([, node]) => h('span.type', node.address)],
      ['State', ([, node]) => badge(node.state)],
      ['Lease left', ([, node]) => node.leaseLeftMillis > 0 ? duration(node.leaseLeftMillis * 1e6) : '–', 'number'],
      ['Hosts', ([, node]) => h('span.type', node.types.join(', ')), 'wide'],
      ['Shards', ([place]) => count(owned(everyShard, place)), 'number'])),
    refused.total > 0 && card('Data of a newer release', 'shards that a node has refused', table(refused.items, null,
      ['Shard', row => h('span.type', `${row.type} ${row.shard}`)],
      ['Node', row => row.node],
      ['State', row => row.waiting ? h('span.error', 'waits for a newer host') : 'handed over'],
      ['Entity', row => h('span.type', row.entity), 'some'],
      ['Reason', row => h('span.dim', row.reason), 'prose']), pager(refused, 'cluster', query)),
    shards.length ? h('div.columns', shards.map(map)) : card('Shards', null, empty('No node hosts any entities.')),
  ];
}
