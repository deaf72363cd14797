// The runs of a workflow, and one of them as a timeline of its steps.
import {action} from './actions.js';
import {h} from './dom.js';
import {count, duration, plural, words} from './format.js';
import {badge, card, chip, empty, facts, pager, route, timeline, tone, traceLink, when} from './parts.js';

const ENDED = ['COMPLETED', 'FAILED', 'CANCELLED'];
const CANCELLABLE = ['RUNNING', 'WAITING', 'STUCK'];

export function workflows({workflows: names, workflow, counts, runs, run}, summary, query) {
  const {now} = summary;
  const [state, tag, tagValue, after, counted] = ['state', 'tag', 'tagValue', 'after', 'count'].map(name => query.get(name) || undefined);
  const tagText = tagValue ? `${tag}=${tagValue}` : tag;
  const filter = (only, label, times) => chip(route('workflows', {workflow, state: only, count: counted}), !tag && state === only, label,
    times === counts.limit ? `${count(times)}+` : times);
  const all = verb => action(summary, `${verb} all`, `${verb} all runs of ${workflow} that ${tag ? `have the tag ${tagText}` : `are ${words(state)}`}?`,
    `runs/${verb.toLowerCase()}`, {workflow, all: true, ...tag ? {tag, tagValue} : {state}});
  const find = (name, label, placeholder, value) => h('form.find', {'data-route': route('workflows', {workflow})},
    h('input', {name, 'aria-label': label, placeholder, value, autocomplete: 'off'}));
  return [
    h('div.tabs', names.map(name => chip(route('workflows', {workflow: name}), name === workflow, name,
      summary.store.stuckRuns[name] > 0 ? `${count(summary.store.stuckRuns[name])} stuck` : null))),
    h('div.columns.aside',
      card('Runs', counts.limit == null ? ['counted ', when(counts.at, now)] : Object.values(counts.byState).includes(counts.limit)
        ? h('a.link', {href: route('workflows', {workflow, state, count: now})}, 'count them all') : 'newest first',
        h('div.chips', filter(undefined, 'all'),
          Object.entries(counts.byState).filter(([key, times]) => times || key === state).map(([key, times]) => filter(key, words(key), times))),
        find('run', 'Run id', 'Open a run by its id'), find('tag', 'Tag', 'Find by tag: name=value', tagText),
        runs.total > 0 && (tag || CANCELLABLE.includes(state)) && h('div.actions', (tag || state === 'STUCK') && all('Retry'), all('Cancel')),
        runs.items.length ? h('ul.picks.runs', runs.items.map(row => h('li',
          h('a', {href: route('workflows', {workflow, state, tag, tagValue, after, count: counted, run: row.id}), 'aria-current': row.id === run?.id && 'true'},
            h('span.name', {title: row.id}, row.id), h('span.note', when(row.startedAt, now)), badge(row.state)))))
          : empty('There are none.'),
        pager(runs, 'workflows', query)),
      h(`div.pile.${query.get('run') ? 'opened' : ''}`, run ? describe(run, summary, query)
        : card('Run', null, empty(query.get('run') ? 'There is no such run in any workflow of this node.' : 'There is no run to show.')))),
  ];
}

function actions({workflow, id, state, steps}, summary) {
  const button = (label, question, name, more) => action(summary, label, question, `runs/${name}`, {workflow, id, ...more});
  const named = wanted => steps.items.filter(wanted).map(step => step.name);
  return h('div.actions',
    state === 'STUCK' && [
      button('Retry', `Retry the run ${id}?`, 'retry'),
      named(step => step.state === 'UNDOING').map(step =>
        button(`Skip undo of ${step}`, `Give up the undo of ${step}? The step's effect stays.`, 'skip-undo', {step}))],
    named(step => step.kind === 'SIGNAL' && step.state === 'WAITING').map(name =>
      button(`Signal ${name}`, `Send the signal ${name} to ${id}?`, 'signal', {name})),
    ENDED.includes(state) ? button('Delete', `Delete the run ${id} and its children for good?`, 'delete')
      : state !== 'COMPENSATING' && button('Cancel', `Cancel the run ${id}, and undo its steps?`, 'cancel'));
}

function describe(run, summary, query) {
  const {workflow, id, state, startedAt, endedAt, failure, stuck, unreadSignals, traceId, steps} = run;
  const end = endedAt ?? summary.now;
  return [
    card('Run', badge(state), h('h3.path', id), facts(
      ['Workflow', workflow],
      ['Started', new Date(startedAt).toLocaleString('en-GB', {dateStyle: 'medium', timeStyle: 'medium'})],
      [endedAt ? 'Took' : 'So far', duration((end - startedAt) * 1e6)],
      ['Trace', traceLink(traceId)],
      failure && ['Failure', h('span.error', failure)],
      stuck && ['Stuck', h('span.error', stuck)],
      unreadSignals.length > 0 && ['Unread signals', unreadSignals.join(', ')]), actions(run, summary)),
    card('Steps',
      h('span.legend', Object.entries({good: 'done', bad: 'failed', warn: 'undo', plain: 'waiting'}).map(([kind, label]) => h(`span.${kind}`, h('i'), label))),
      steps.items.length ? timeline(steps.items.toReversed().flatMap(step => rows(step, end, summary.now))) : empty('It has taken no step.'),
      steps.total > steps.items.length && pager(steps, 'workflows', query, 'steps')),
  ];
}

/** An undo that has failed gets a row of its own, since its attempts, waits and errors are not the step's. */
function rows(step, end, now) {
  const undos = step.attempts.filter(attempt => attempt.undo);
  if (!undos.some(attempt => attempt.error)) return [row(step, end, now)];
  const own = step.attempts.filter(attempt => !attempt.undo);
  return [
    row({...step, state: own.at(-1)?.error ? 'FAILED' : own.length ? 'COMPLETED' : step.state, attempts: own, dueAt: null}, end, now),
    row({...step, name: `undo of ${step.name}`, startedAt: undos[0].startedAt, endedAt: step.state === 'UNDOING' ? null : undos.at(-1).endedAt,
      attempts: undos, attemptCount: undos.length, atLeast: step.attempts.length >= 20}, end, now),
  ];
}

function row({name, kind, state, key, startedAt, endedAt, dueAt, attemptCount, atLeast, attempts, childWorkflow}, end, now) {
  const to = endedAt ?? end;
  const error = attempts.findLast(attempt => attempt.error)?.error;
  const remarks = [
    attemptCount > 1 && `${atLeast ? 'at least ' : ''}${plural(attemptCount, 'attempt')}`,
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
