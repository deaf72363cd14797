// The nodes, and a map of who owns each shard.
import {h} from './dom.js';
import {count} from './format.js';
import {badge, card, empty, table} from './parts.js';

// Steps of the golden angle keep any number of hues apart.
const colour = place => place < 0 ? null : `background: oklch(68% .13 ${(285 + place * 137.5) % 360})`;

export function cluster({nodes, shards}) {
  const swatch = place => h('i.shard', {style: colour(place)});
  const owned = (owners, place) => owners.filter(owner => owner === place).length;
  const everyShard = shards.flatMap(({owners}) => owners);
  const label = place => place < 0 ? 'no owner' : `node ${nodes[place].id}`;
  const map = ({type, owners}) => card(type, 'shards by owner',
    h('div.shards', owners.map((place, shard) => h('i.shard', {style: colour(place), title: `Shard ${shard}: ${label(place)}`}))),
    h('div.legend.owners', [...nodes.keys(), -1].filter(place => owners.includes(place))
      .map(place => h('span', swatch(place), label(place), h('span.pill', count(owned(owners, place)))))));
  return [
    card('Nodes', 'as this node sees them', table([...nodes.entries()], 'This system is in no cluster.',
      ['Node', ([place, node]) => h('span.node', swatch(place), node.id, node.self && h('span.pill', 'this node'))],
      ['System', ([, node]) => node.name, 'some'],
      ['Address', ([, node]) => h('span.type', node.address)],
      ['State', ([, node]) => badge(node.state)],
      ['Hosts', ([, node]) => h('span.type', node.types.join(', ')), 'wide'],
      ['Shards', ([place]) => count(owned(everyShard, place)), 'number'])),
    shards.length ? h('div.columns', shards.map(map)) : card('Shards', null, empty('No node hosts any entities.')),
  ];
}
