import {chart} from './chart.js';
import {h} from './dom.js';
import {compact, count, duration} from './format.js';
import {actorLink, badge, bar, card, crashTable, mailbox, route, table} from './parts.js';

const tile = (label, value, note, view, kind = '') =>
  h(`a.tile.${kind}`, {href: route(view), 'aria-label': label}, h('span', label), h('b', value), h('span.note', note));

export function overview({points, busiest, fullest, types, crashes}, summary, query) {
  const last = points.at(-1);
  const rate = key => `${compact(last?.[key] ?? 0)} a second`;
  const latency = (title, key) =>
    chart(title, points, [{key: key + 'P50', label: 'p50'}, {key: key + 'P99', label: 'p99'}], duration, {log: true});
  const byTime = query.get('by') === 'time';
  const measure = (drawn, share, text) => drawn ? h('span.gauge.short', bar(share || 0), text) : text;
  const order = (by, label) => h('a.order', {href: route('overview', {by}), 'aria-current': query.get('by') === by && 'true'}, label);
  return [
    h('div.tiles',
      tile('Messages a second', last ? compact(last.handled) : '–', `${compact(summary.handled)} in all`, 'overview'),
      tile('Actors', count(summary.actors), `${count(summary.running)} in a turn`, 'actors'),
      tile('Backlog', count(summary.backlog), 'messages in mailboxes', 'actors'),
      tile('Waiting', count(summary.waiting), 'actors, for others', 'waits', summary.waiting ? 'warn' : ''),
      tile('Crashes', count(summary.crashes), `${compact(summary.restarts)} restarts`, 'crashes', summary.crashes ? 'bad' : ''),
      tile('Dead letters', count(summary.deadLetters), rate('deadLetters'), 'dead-letters', summary.deadLetters ? 'bad' : '')),
    h('div.columns.three',
      chart('Throughput', points, [{key: 'handled', label: 'messages/s'}], compact),
      latency('Time in mailbox', 'mailbox'),
      latency('Time in turn', 'turn')),
    h('div.columns',
      card('Busiest actors', ['by ', order(null, 'messages'), ' or ', order('time', 'time')], table(busiest, 'No actor stands out.',
        ['Actor', row => actorLink(row.actor.path), 'wide'],
        ['Type', row => h('span.type', row.actor.type), 'some'],
        ['Messages/s', row => measure(!byTime, row.rate / busiest[0].rate, compact(row.rate)), 'number'],
        ['In turns', row => measure(byTime, row.busy, row.busy < 0.005 ? '<1%' : Math.round(row.busy * 100) + '%'), 'number'])),
      card('Fullest mailboxes', null, table(fullest, 'Every mailbox is empty.',
        ['Actor', actor => actorLink(actor.path), 'wide'],
        ['State', actor => badge(actor.state)],
        ['Backlog', mailbox, 'number']))),
    h('div.columns',
      card('Actor types', null, table(types, 'There are no actors.',
        ['Type', row => h('span.type', {title: row.name}, row.shortName), 'wide'],
        ['Actors', row => count(row.actors), 'number'],
        ['Backlog', row => count(row.backlog), 'number'],
        ['Messages/s', row => compact(row.rate), 'number'])),
      card('Latest crashes', null, crashTable(crashes, summary.now, 'Nothing has crashed.'))),
  ];
}
