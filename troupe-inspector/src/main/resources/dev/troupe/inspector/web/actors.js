// The supervision tree, and one actor beside it.
import {h} from './dom.js';
import {count, duration, words} from './format.js';
import {badge, card, crashTable, empty, facts, letterTable, mailbox, message, route, stack, tone, traceLink, turnTable} from './parts.js';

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
    h('div.pile', detail ? describe(detail, now) : card('Actor', null, empty('Pick an actor to see what it is doing.'))));
}

function describe({path, actor, turn, frames, turns, crashes, deadLetters}, now) {
  return [
    card('Actor', actor && badge(actor.state), h('h3.path', path), actor ? facts(
      ['Type', h('span.type', actor.type)],
      ['Mailbox', mailbox(actor)],
      ['Handling', turn && message(turn.message)],
      ['For at least', turn?.turnNanos ? duration(turn.turnNanos) : null],
      ['Trace', turn && traceLink(turn.traceId)],
      ['Waits for', actor.waitsFor]) : empty('No actor is alive at this path.'),
    frames && stack(frames)),
    crashes.length > 0 && card('Crashes', null, crashTable(crashes, now)),
    deadLetters.length > 0 && card('Dead letters', null, letterTable(deadLetters, now)),
    card('Recent turns', 'sampled while a page is open', turnTable(turns, now, 'None has been seen.')),
  ];
}
