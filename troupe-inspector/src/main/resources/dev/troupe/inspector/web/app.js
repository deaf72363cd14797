// Asks the server for the current view once a second, and shows it. The address after "#" is the page's whole state.
import {confirmAction, isToken, NOT_A_TOKEN} from './actions.js';
import {actors} from './actors.js';
import {pointer} from './chart.js';
import {cluster} from './cluster.js';
import {h, show, svg} from './dom.js';
import {crashes, deadLetters} from './failures.js';
import {compact, plural} from './format.js';
import {overview} from './overview.js';
import {card, empty, route, sum} from './parts.js';
import {search} from './search.js';
import {limits, projections, schedules, storedLetters, storedMail} from './stored.js';
import {waits} from './waits.js';
import {workflows} from './workflows.js';

const PERIOD_MILLIS = 1000;
const PATIENCE_MILLIS = 10_000;
const TYPING_MILLIS = 150;
const VIEWS = new Map(Object.entries({
  'overview': {draw: overview, label: 'Overview', icon: 'M2 9h3l2-5 3 9 2-4h3'},
  'actors': {draw: actors, label: 'Actors', total: summary => summary.actors, icon: 'M2 2h5v3H2zM4.5 5v8H9M4.5 8.5H9M9 7h5v3H9zM9 12h5v2.5H9z'},
  'waits': {draw: waits, label: 'Waits', total: summary => summary.waiting, icon: 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 5v3l2 2'},
  'crashes': {draw: crashes, label: 'Crashes', total: summary => summary.crashes, icon: 'M9 1.5 3 9h4.5L7 14.5 13 7H8.5z'},
  'dead-letters': {draw: deadLetters, label: 'Dead letters', total: ({deadLetters, store}) => Math.max(deadLetters, sum(store?.deadLetters)), icon: 'M2 3.5h12v9H2zM2 4l6 5 6-5'},
  'stored-letters': {draw: storedLetters, under: 'dead-letters'},
  'stored-mail': {draw: storedMail, label: 'Stored mail', optional: true, total: ({store}) => sum(store.mail), icon: 'M2 9h3.5l1 2h3l1-2H14v4.5H2zM2 9l2-6h8l2 6'},
  'cluster': {draw: cluster, label: 'Cluster', optional: true, icon: 'M2 2.5h12v4.5H2zM2 9h12v4.5H2zM4.5 4.75h.5M4.5 11.25h.5'},
  'workflows': {draw: workflows, label: 'Workflows', optional: true, total: ({store}) => sum(store.stuckRuns), icon: 'M2 3.5h6M5 8h6M9 12.5h5'},
  'schedules': {draw: schedules, label: 'Schedules', optional: true, icon: 'M2.5 3.5h11v10h-11zM2.5 6.5h11M5.5 2v3M10.5 2v3'},
  'limits': {draw: limits, label: 'Limits', optional: true, icon: 'M2 3h12L9.5 8.5V13l-3-1.5v-3z'},
  'projections': {draw: projections, label: 'Projections', optional: true, total: ({store}) => sum(store.stalledProjections), icon: 'M2 3h12v10H2zM2 6.5h12M6.5 6.5V13'},
  'search': {draw: search},
}));

const element = id => document.getElementById(id);
let latest = null; // the last answer, with the view and the query that it was for
let request = null;
let timer = null;
let paused = false;

function place() {
  const [, name, query] = /^#?([^?]*)\??(.*)$/s.exec(location.hash);
  return VIEWS.has(name) ? {name, query: new URLSearchParams(query)} : {name: 'overview', query: new URLSearchParams()};
}

function draw() {
  const {name, query, summary, view, error} = latest;
  const unhosted = summary.store?.unhosted ?? {};
  document.title = `${summary.system} · Troupe`;
  show(element('system'), h('h1', summary.system), summary.contents && h('span.badge.warn', 'shows contents'));
  show(element('nav'), [...VIEWS].filter(([key, {label, optional}]) => label && (!optional || summary.parts.includes(key)))
    .map(([key, {label, total, icon}]) => h('a', {href: route(key), 'aria-current': key === (VIEWS.get(name).under ?? name) && 'page'},
      svg('svg', {viewBox: '0 0 16 16', 'aria-hidden': true}, svg('path', {d: icon})),
      h('span', label), total?.(summary) > 0 && h('span.pill', compact(total(summary))))));
  show(element('warnings'), summary.problems.map(problem => h('p', `The runtime needs a restart: ${problem}`)),
    [...new Set([...summary.unhostedTypes, ...Object.keys(unhosted)])].map(type => h('p', `No node hosts ${type}.`,
      unhosted[type] > 0 && ` The store holds at least ${plural(unhosted[type], 'message')} for it, which the other figures leave out.`)),
    summary.store?.ready === false && h('p', 'The store is out of reach. Durable actors and runs wait, and figures from the store are out of date.'));
  show(element('view'), view ? VIEWS.get(name).draw(view, summary, query) : card('Not available', null, empty(error)));
}

function report(state, trouble) {
  show(element('live'), state);
  element('live').className = state.toLowerCase();
  show(element('trouble'), trouble);
}

function askForToken(problem) {
  report('Locked');
  latest = null;
  show(element('view'), h('form.card.token',
    h('h2', 'This inspector needs its token'),
    problem && h('p.error', problem),
    h('input', {type: 'password', name: 'token', 'aria-label': 'Token', required: true}),
    h('button', 'Open')));
  element('view').querySelector('input').select();
  element('view').querySelector('input').focus();
}

async function refresh() {
  clearTimeout(timer);
  request?.abort();
  const mine = request = new AbortController();
  const {name, query} = place();
  if (sessionStorage.token && !isToken(sessionStorage.token)) return askForToken(NOT_A_TOKEN);
  try {
    const response = await fetch(`api/${name}?${query}`, {
      headers: sessionStorage.token ? {Authorization: `Bearer ${sessionStorage.token}`} : {},
      signal: AbortSignal.any([mine.signal, AbortSignal.timeout(PATIENCE_MILLIS)]),
    });
    if (response.status === 401) return askForToken(sessionStorage.token && 'That token is wrong.');
    const answer = await response.json();
    if (answer.summary) {
      latest = {name, query, ...answer};
      draw();
      report(paused ? 'Paused' : 'Live');
    } else {
      report('Error', answer.error);
    }
  } catch (error) {
    if (mine.signal.aborted) return;
    report('Offline', `The application does not answer, so this is what it last said. Trying again. (${error.message})`);
  }
  if (!paused) timer = setTimeout(refresh, Math.max(PERIOD_MILLIS, latest?.view?.restMillis ?? 0));
}

function navigate() {
  if (location.hash.startsWith('#token=')) {
    sessionStorage.token = new URLSearchParams(location.hash.slice(1)).get('token').trim();
    history.replaceState(null, '', route('overview'));
  }
  const {name, query} = place();
  const text = name === 'search' ? query.get('q') ?? '' : '';
  if (element('search').value.trim() !== text) element('search').value = text;
  if (name !== latest?.name || innerWidth < 1150) scrollTo(0, 0); // on a narrow page, what was opened comes first
  refresh();
}

let typing = null;
element('search').addEventListener('input', ({target}) => {
  clearTimeout(typing);
  typing = setTimeout(() => {
    const q = target.value.trim();
    history[place().name === 'search' ? 'replaceState' : 'pushState'](null, '', q ? route('search', {q}) : route('overview'));
    refresh();
  }, TYPING_MILLIS);
});

element('live').addEventListener('click', () => {
  paused = element('live').className === 'live'; // in any other state, a click tries again
  if (!paused) return refresh();
  clearTimeout(timer);
  request.abort();
  report('Paused');
});

element('view').addEventListener('submit', event => {
  event.preventDefault();
  const fields = new FormData(event.target);
  if (fields.has('token')) {
    sessionStorage.token = fields.get('token').trim();
    refresh();
  } else {
    location.hash = `${event.target.dataset.route}&${new URLSearchParams(fields)}`;
  }
});

element('view').addEventListener('click', ({target}) => {
  if (target.dataset.action) confirmAction(JSON.parse(target.dataset.action), refresh);
});

addEventListener('pointermove', ({target, clientX}) => {
  const box = target.closest?.('.plot')?.getBoundingClientRect();
  const at = box ? (clientX - box.left) / box.width : null;
  if (latest && at !== pointer.at) {
    pointer.at = at;
    draw();
  }
});

addEventListener('keydown', event => {
  if (event.key === '/' && !event.target.matches('input, textarea')) {
    event.preventDefault();
    element('search').focus();
  }
});

addEventListener('hashchange', navigate);
navigate();
