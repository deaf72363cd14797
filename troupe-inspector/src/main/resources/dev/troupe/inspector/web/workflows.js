// The runs of a workflow, and one of them as a timeline of its steps.
import {h} from './dom.js';
import {count, duration, plural, words} from './format.js';
import {badge, card, chip, empty, facts, route, timeline, tone, traceLink, when} from './parts.js';

export function workflows({workflows: names, workflow, counts, runs, run}, {now}, query) {
  const state = query.get('state');
  const filter = (only, label, times) => chip(route('workflows', {workflow, state: only}), state === only, label, times);
  return [
    h('div.tabs', names.map(name => chip(route('workflows', {workflow: name}), name === workflow, name))),
    workflow == null ? card('Runs', null, empty('No such workflow runs in this system.')) : h('div.columns.aside',
      card('Runs', 'newest first',
        h('div.chips', filter(null, 'all'),
          Object.entries(counts).filter(([key, times]) => times || key === state).map(([key, times]) => filter(key, words(key), times))),
        h('form.find', {'data-route': route('workflows', {workflow})},
          h('input', {name: 'run', 'aria-label': 'Run id', placeholder: 'Open a run by its id', autocomplete: 'off'})),
        runs.length ? h('ul.picks.runs', runs.map(row => h('li',
          h('a', {href: route('workflows', {workflow, state, run: row.id}), 'aria-current': row.id === run?.id && 'true'},
            h('span.name', {title: row.id}, row.id), h('span.note', when(row.startedAt, now)), badge(row.state)))))
          : empty('There are none.')),
      h('div.pile', run ? describe(run, now) : card('Run', null, empty('There is no such run.')))),
  ];
}

function describe({id, state, startedAt, endedAt, failure, stuck, unreadSignals, traceId, earlier, steps}, now) {
  const end = endedAt ?? now;
  return [
    card('Run', badge(state), h('h3.path', id), facts(
      ['Started', new Date(startedAt).toLocaleString('en-GB', {dateStyle: 'medium', timeStyle: 'medium'})],
      [endedAt ? 'Took' : 'So far', duration((end - startedAt) * 1e6)],
      ['Trace', traceLink(traceId)],
      failure && ['Failure', h('span.error', failure)],
      stuck && ['Stuck', h('span.error', stuck)],
      unreadSignals.length > 0 && ['Unread signals', unreadSignals.join(', ')])),
    card('Steps',
      h('span.legend', earlier > 0 && `after ${plural(earlier, 'earlier step')}`,
        Object.entries({good: 'done', bad: 'failed', warn: 'undo', plain: 'waiting'}).map(([kind, label]) => h(`span.${kind}`, h('i'), label))),
      steps.length ? timeline(steps.map(step => row(step, end, now))) : empty('It has taken no step.')),
  ];
}

function row({name, kind, state, key, startedAt, endedAt, dueAt, attemptCount, attempts, childWorkflow}, end, now) {
  const to = endedAt ?? end;
  const error = attempts.findLast(attempt => attempt.error)?.error;
  const remarks = [
    attemptCount > 1 && `${count(attemptCount)} attempts`,
    dueAt > now && `${kind === 'SIGNAL' ? 'times out' : kind === 'SLEEP' ? 'wakes' : 'next attempt'} in ${duration((dueAt - now) * 1e6)}`,
    error && h('span.error', error),
  ].filter(Boolean);
  return {
    label: h('span.step',
      childWorkflow ? h('a.name.link', {href: route('workflows', {workflow: childWorkflow, run: key})}, name) : h('span.name', {title: name}, name),
      kind !== 'STEP' && h('span.note', words(kind)), badge(state)),
    note: duration((to - startedAt) * 1e6),
    detail: remarks.length > 0 && remarks.flatMap(remark => [' · ', remark]).slice(1),
    spans: [
      {from: startedAt, to, kind: kind === 'CHILD' ? tone(state) : 'plain', title: words(state)},
      ...attempts.map(attempt => ({
        from: attempt.startedAt,
        to: attempt.endedAt ?? end,
        kind: attempt.error ? 'bad' : attempt.endedAt == null ? 'active' : attempt.undo ? 'warn' : 'good',
        title: [attempt.undo ? 'undo' : 'attempt', attempt.error].filter(Boolean).join(': '),
      })),
    ],
  };
}
