import {chart} from './chart.js';
import {h} from './dom.js';
import {compact, count, duration} from './format.js';
import {actorLink, badge, bar, card, crashTable, mailbox, route, sum, table} from './parts.js';

const tile = (label, value, note, view, kind = '', parameters) =>
  h(`a.tile.${kind}`, {href: route(view, parameters), 'aria-label': label}, h('span', label), h('b', value), h('span.note', note));

export function overview({points, busiest, fullest, types, crashes}, summary, query) {
  const last = points.at(-1);
  const rate = key => `${compact(last?.[key] ?? 0)} a second`;
  const latency = (title, key) =>
    chart(title, points, [{key: key + 'P50', label: 'p50'}, {key: key + 'P99', label: 'p99'}], duration, {log: true});
  const {store} = summary;
  const mail = sum(store?.mail);
  // A durable entity's mailbox holds some of its stored mail, which must not count twice.
  const backlogOf = ({name, backlog}) => Math.max(backlog, store?.mail[name] ?? 0);
  const alsoLoaded = types.reduce((total, {name, backlog}) => total + Math.min(backlog, store?.mail[name] ?? 0), 0);
  const aged = millis => millis > 3000 ? `, ${duration(millis * 1e6)} ago` : '';
  const stored = (label, counts, view, parameters) => summary.parts.includes(view) && tile(label, sum(counts) == null ? '?' : count(sum(counts)),
    (store.stale ? 'out of date' : 'in the store') + aged(store.ageMillis), view, sum(counts) ? 'bad' : store.stale ? 'warn' : '', parameters);
  const stuckIn = Object.keys(store?.stuckRuns ?? {}).find(name => store.stuckRuns[name] > 0);
  const byTime = query.get('by') === 'time';
  const measure = (drawn, share, text) => drawn ? h('span.gauge.short', bar(share || 0), text) : text;
  const order = (by, label) => h('a.order', {href: route('overview', {by}), 'aria-current': query.get('by') === by && 'true'}, label);
  return [
    h('div.tiles',
      tile('Messages/s', last ? compact(last.handled) : '–', `${compact(summary.handled)} in all`, 'overview'),
      tile('Actors', count(summary.actors), `${count(summary.running)} in a turn${aged(summary.countedMillisAgo)}`, 'actors'),
      tile('Backlog', mail == null ? '?' : count(summary.backlog + mail - alsoLoaded),
        store ? `with ${mail == null ? 'unknown' : count(mail)} stored${aged(store.ageMillis)}` : 'messages in mailboxes',
        mail ? 'stored-mail' : 'actors', store?.stale ? 'warn' : ''),
      tile('Waiting', count(summary.waiting), 'actors, for others', 'waits', summary.waiting ? 'warn' : ''),
      tile('Crashes', count(summary.crashes), `${compact(summary.restarts)} restarts`, 'crashes', summary.crashes ? 'bad' : ''),
      tile('Dead letters', count(summary.deadLetters), rate('deadLetters'), 'dead-letters', summary.deadLetters ? 'bad' : '')),
    store && h('div.tiles.flat',
      stored('Stored dead letters', store.deadLetters, 'stored-letters'),
      stored('Stuck runs', store.stuckRuns, 'workflows', stuckIn && {workflow: stuckIn, state: 'STUCK'}),
      stored('Stalled projections', store.stalledProjections, 'projections')),
    h('div.columns.three',
      chart('Throughput', points, [{key: 'handled', label: 'messages/s'}], compact),
      latency('Time in mailbox', 'mailbox'),
      latency('Time in turn', 'turn')),
    h('div.columns',
      card('Busiest actors', ['sampled; by ', order(null, 'messages'), ' or ', order('time', 'time')], table(busiest, 'No actor stands out.',
        ['Actor', row => actorLink(row.actor.path), 'wide'],
        ['Type', row => h('span.type', row.actor.type), 'some'],
        ['Messages/s', row => measure(!byTime, row.rate / busiest[0].rate, compact(row.rate)), 'number'],
        ['In turns', row => measure(byTime, row.busy, row.busy < 0.005 ? '<1%' : Math.round(row.busy * 100) + '%'), 'number'])),
      card('Fullest mailboxes', mail > 0 && h('a.link', {href: route('stored-mail')}, `and ${count(mail)} in the store`), table(fullest, mail ? `Every mailbox is empty, but ${count(mail)} stored messages wait.` : 'Every mailbox is empty.',
        ['Actor', actor => actorLink(actor.path), 'wide'],
        ['State', actor => badge(actor.state)],
        ['Backlog', mailbox, 'number']))),
    h('div.columns',
      card('Actor types', null, table(types, 'There are no actors.',
        ['Type', row => h('span.type', {title: row.name}, row.shortName), 'wide'],
        ['Actors', row => count(row.actors), 'number'],
        ['Backlog', row => count(backlogOf(row)), 'number'],
        ['Messages/s', row => compact(row.rate), 'number'])),
      card('Latest crashes', null, crashTable(crashes, summary.now, 'Nothing has crashed.'))),
  ];
}
