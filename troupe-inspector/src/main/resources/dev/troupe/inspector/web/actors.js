// The supervision tree, and one actor beside it.
import {h} from './dom.js';
import {count, duration, words} from './format.js';
import {badge, card, crashTable, empty, facts, letterTable, mailbox, message, pager, route, stack, table, tone, traceLink, turnTable, when} from './parts.js';

export function actors({rows, detail}, {now}, query) {
  const selected = query.get('actor');
  const open = rows.filter(row => row.open).map(row => row.path);
  const flipped = path => open.includes(path) ? open.filter(other => other !== path) : [...open, path];
  const to = (actor, paths) => route('actors', {actor, open: paths.length ? paths : ''});

  const line = ({depth, path, name, actor, children, more, open: isOpen}) => h('li',
    {style: `padding-left: ${Math.min(depth, 20) * 20 + 10}px`, 'aria-current': path === selected && !more && 'true'},
    more ? h('a.more', {href: route('search', {q: path + '/'})}, `${count(more)} more: search among them`) : [
      children ? h('a.twist', {href: to(selected, flipped(path)), 'aria-expanded': String(isOpen), 'aria-label': `Children of ${name}`}) : h('span.twist'),
      actor ? h(`span.dot.${tone(actor.state)}`, {title: words(actor.state)}) : h('span.dot.group'),
      h('a.name', {href: actor ? to(path, open) : to(selected, flipped(path)), title: path}, name),
      children > 0 && h('span.pill', count(children)),
      h('span.type.dim', actor ? actor.type : 'entities'),
      actor?.backlog > 0 && h('span.queued', `${count(actor.backlog)} queued`)]);

  return h('div.columns.split',
    card('Supervision tree', null, rows.length ? h('ul.tree', rows.map(line)) : empty('There are no actors.')),
    h(`div.pile.${detail ? 'opened' : ''}`, detail ? describe(detail, now, query) : card('Actor', null, empty('Pick an actor to see what it is doing.'))));
}

function inStore({type, id, events, mail, deadLetters, nextTimerAt, state, history, problem}, now, query) {
  const listed = (view, times) => times ? h('a.link', {href: route(view, {type, entity: id})}, count(times), times >= 100_000 && ' or more') : 'none';
  return [
    card('In the store', !state && events > 0 && !problem && 'its state and history need showContents', facts(
      ['Stored mail', listed('stored-mail', mail)],
      ['Dead letters', listed('stored-letters', deadLetters)],
      ['Events', count(events)],
      nextTimerAt && ['Next timer', new Date(nextTimerAt).toLocaleString('en-GB')],
      state && ['State', h('code.type', state)],
      problem && ['Unreadable', h('span.error', problem)])),
    history && card('History', 'newest first', table(history.items, 'No event is kept.',
      ['No.', row => count(row.seq), 'number'],
      ['When', row => when(row.at, now)],
      ['Event', row => message(row.event), 'wide.widest']), pager(history, 'actors', query)),
  ];
}

function describe({path, actor, turn, frames, ownLine, stored, storeError, turns, crashes, deadLetters}, now, query) {
  return [
    card('Actor', actor && badge(actor.state), h('h3.path', path), actor ? facts(
      ['Type', h('span.type', actor.type)],
      ['Mailbox', mailbox(actor)],
      ['Handling', turn && message(turn.message)],
      ['For at least', turn?.turnNanos ? duration(turn.turnNanos) : null],
      ownLine && ['Mostly at', h('span.type', ownLine)],
      ['Trace', turn && traceLink(turn.traceId)],
      ['Waits for', actor.waitsFor]) : empty('No actor is alive at this path on this node.'),
    frames && stack(frames)),
    stored && inStore(stored, now, query),
    storeError && card('In the store', null, empty(storeError)),
    crashes.length > 0 && card('Crashes', 'the latest', crashTable(crashes, now)),
    deadLetters.length > 0 && card('Dead letters', 'the latest', letterTable(deadLetters, now)),
    card('Recent turns', 'sampled while a page is open', turnTable(turns, now, 'None has been seen.')),
  ];
}
