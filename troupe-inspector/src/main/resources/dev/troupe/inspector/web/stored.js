// What the store holds: mail, dead letters, projections, schedules and limits.
import {action} from './actions.js';
import {h} from './dom.js';
import {count, duration, plural} from './format.js';
import {actorLink, badge, card, chip, letterTable, message, pager, route, sum, table, traceLink, when} from './parts.js';

export const letterTabs = ({parts, store}, stored) => parts.includes('stored-letters') && h('div.tabs',
  chip(route('dead-letters'), !stored, 'Recent'), chip(route('stored-letters'), stored, 'In the store', sum(store.deadLetters)));

const filters = (view, chosen, counts, entity) => [
  h('div.chips', Object.entries(counts).map(([type, times]) => chip(route(view, {type}), type === chosen, type, times))),
  h('form.find', {'data-route': route(view, {type: chosen})},
    h('input', {name: 'entity', 'aria-label': 'Entity id', placeholder: 'Only those for this entity id', autocomplete: 'off', value: entity})),
];

export function storedLetters({type, letters}, summary, query) {
  const entity = query.get('entity') || undefined;
  const buttons = (suffix, what, body) => h('span.actions', ['Redeliver', 'Discard'].map(verb =>
    action(summary, verb + suffix, `${verb} ${what}?`, `dead-letters/${verb.toLowerCase()}`, {type, ...body})));
  return [letterTabs(summary, true), card('Stored dead letters',
    letters.total > 0 && summary.actions ? buttons(' all', `all dead letters of ${entity ?? type}`, {all: true, entity})
      : 'oldest first; they stay until they are redelivered or discarded',
    filters('stored-letters', type, summary.store.deadLetters, entity),
    letterTable(letters.items, summary.now, `The store holds none for ${entity ?? type}.`,
      summary.actions && ['', ({id}) => buttons('', `dead letter ${id}`, {id})]),
    pager(letters, 'stored-letters', query))];
}

export function storedMail({type, fullest, counted, mail}, summary, query) {
  const entity = query.get('entity') || undefined;
  const discard = (label, what, body) =>
    action(summary, label, `Discard ${what} for good? A message whose turn is running stays.`, 'mail/discard', {type, ...body});
  return [
    card('Stored mail', mail.total > 0 && summary.actions
      ? h('span.actions', discard('Discard all', `all stored mail of ${entity ?? type}`, {all: true, entity})) : 'by entity, and then in order',
      filters('stored-mail', type, summary.store.mail, entity),
      table(mail.items, `No stored message waits for ${entity ?? type}.`,
        ['Id', row => h('span.type', row.id)],
        ['For', row => actorLink(row.target), 'some'],
        ['Message', row => message(row.message), 'wide'],
        ['Trace', row => traceLink(row.traceId)],
        summary.actions && ['', row => h('span.actions', discard('Discard', `message ${row.id} to ${row.entity}`, {id: row.id, entity: row.entity}))]),
      pager(mail, 'stored-mail', query)),
    fullest.length > 0 && card('Fullest entities', summary.store.mail[type] > counted && `among the first ${count(counted)} messages only`,
      table(fullest, null,
        ['Entity', row => actorLink(row.path), 'wide'],
        ['Messages', row => h('a.link', {href: route('stored-mail', {type, entity: row.entity})}, count(row.messages)), 'number'])),
  ].reverse();
}

export const projections = ({projections: rows}, summary) => card('Projections', 'those that this node has registered',
  table(rows, 'There are none.',
    ['Projection', row => h('span.name', row.name), 'some'],
    ['State', row => badge(row.state)],
    ['Lag', row => row.lagMillis ? duration(row.lagMillis * 1e6) : '–', 'number'],
    ['Events', row => count(row.handled), 'number'],
    ['Problem, or who runs it', row => row.problem ? h('span.error', row.problem) : h('span.dim', row.runner ?? 'No process runs it.'), 'prose'],
    summary.actions && ['', ({name, stalledAt}) => h('span.actions',
      stalledAt && action(summary, 'Skip event', `Skip the event at which ${name} is stalled? Its read model will lack it.`, 'projections/skip', {name, stalledAt}),
      action(summary, 'Rebuild', `Empty the read model of ${name}, and make it again from the first event?`, 'projections/rebuild', {name}))]));

const runLink = (workflow, run) => run && h('a.name.link', {href: route('workflows', {workflow, run})}, run);

export const schedules = ({schedules: rows}, summary) => card('Schedules', null, table(rows, 'There are none.',
  ['Schedule', row => h('a.name.link', {href: route('workflows', {workflow: row.workflow, tag: 'schedule', tagValue: row.name})}, row.name), 'some'],
  ['When', row => h('span.type', `${row.cron} ${row.zone}`)],
  ['State', row => badge(row.paused ? 'PAUSED' : row.backfilling ? 'BACKFILLING' : 'ACTIVE')],
  ['Next', row => row.paused ? '–' : row.nextAt > summary.now ? `in ${duration((row.nextAt - summary.now) * 1e6)}` : h('span.error', 'overdue')],
  ['Last run', row => runLink(row.workflow, row.lastRun), 'wide'],
  ['Started', row => count(row.started), 'number'],
  ['Skipped', row => count(row.skipped), 'number'],
  summary.actions && ['', ({name, paused}) => h('span.actions', [paused ? 'Resume' : 'Pause', 'Trigger'].map(verb =>
    action(summary, verb, `${verb} the schedule ${name}?`, `schedules/${verb.toLowerCase()}`, {name})))]));

export const limits = ({limits: rows, limit, line}, {now}, query) => [
  card('Limits', 'over the whole cluster', table(rows, 'There are none.',
    ['Limit', row => h('a.name.link', {href: route('limits', {limit: row.name}), 'aria-current': row.name === limit && 'true'}, row.name), 'some'],
    ['Rules', row => h('span.dim', row.rules), 'prose'],
    ['Running', row => count(row.running), 'number'],
    ['Waiting', row => count(row.waiting), 'number'])),
  card('Line', `${plural(line.total, 'caller')} for ${limit}, first to last`, table(line.items, 'Nobody waits.',
    ['Since', row => when(row.since, now)],
    ['Run', row => runLink(row.workflow, row.run) || h('span.dim', 'a call outside any run'), 'wide'],
    ['Key', row => h('span.type', row.key), 'some']), pager(line, 'limits', query)),
];
