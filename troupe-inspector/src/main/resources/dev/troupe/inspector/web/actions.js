// Buttons that change something, and the dialog that confirms them. The dialog is outside the view, so it outlasts redraws.
import {h} from './dom.js';
import {count, plural} from './format.js';

const dialog = document.getElementById('action');

/** A button for an action of the JSON API. It is left out unless actions are switched on. */
export const action = ({actions}, label, question, name, body) =>
  actions && h('button.action', {type: 'button', 'data-action': JSON.stringify({label, question, name, body})}, label);

async function post(name, body) {
  const response = await fetch(`api/actions/${name}`, {
    method: 'POST',
    headers: {'Content-Type': 'application/json', Authorization: `Bearer ${sessionStorage.actionToken}`},
    body,
  });
  const answer = await response.json();
  if (response.status === 401) delete sessionStorage.actionToken;
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export const isToken = text => /^[!-~]+$/.test(text);
export const NOT_A_TOKEN = 'A token has only visible ASCII characters. This one has a space or another sign, such as the "…" of a text that was cut short.';

function outcome({changed, unchanged, failures, more}) {
  return [
    h('p', {role: 'status'}, [`${count(changed)} changed`, unchanged && `${count(unchanged)} had nothing to change`,
      failures.length && `${count(failures.length)} failed`].filter(Boolean).join(', ') + '.', more && ' More match: do it again for the rest.'),
    failures.map(failure => h('p.error', failure)),
  ];
}

/** Asks for what is missing, has a filter's count confirmed, sends the action and shows its result. */
export function confirmAction({label, question, name, body}, afterwards) {
  let matched = null;
  let value = '{}';
  const isSignal = name === 'runs/signal';
  const frame = (...parts) => dialog.replaceChildren(h('form', h('h2', question), parts));
  const close = text => h('button', {type: 'button', 'data-close': true}, text);
  const ask = error => {
    const counting = body.all && matched == null;
    frame(
      matched != null && h('p', `${plural(matched, 'match', 'matches')}.`),
      isSignal && h('textarea', {name: 'value', 'aria-label': 'Value as JSON', rows: 4, spellcheck: 'false'}, value),
      !sessionStorage.actionToken && h('input', {type: 'password', name: 'token', 'aria-label': 'Action token', placeholder: 'Action token', required: true}),
      error && h('p.error', {role: 'alert'}, error),
      h('div.buttons', close('Back'), h('button.primary', counting ? 'Count' : matched == null ? label : `${label} (${count(matched)})`)));
    dialog.querySelector('textarea, input, [data-close]').focus();
  };
  const submit = async fields => {
    try {
      value = fields.get('value') ?? value;
      if (fields.has('token')) {
        if (!isToken(fields.get('token').trim())) throw new Error(NOT_A_TOKEN);
        sessionStorage.actionToken = fields.get('token').trim();
      }
      const json = JSON.stringify({...body, confirm: matched ?? undefined});
      if (isSignal) JSON.parse(value); // but it is sent as typed, since parsing would round large numbers
      frame(h('p', 'Working …'));
      const result = await post(name, isSignal ? `${json.slice(0, -1)},"value":${value}}` : json);
      if (!result.applied) {
        matched = result.matched;
        return ask();
      }
      frame(outcome(result), h('div.buttons', close('Close')));
      afterwards();
    } catch (error) {
      matched = null;
      ask(error.message);
    }
  };
  dialog.onsubmit = event => {
    event.preventDefault();
    submit(new FormData(event.target));
  };
  dialog.onclick = ({target}) => {
    if (target.matches('[data-close]')) dialog.close();
  };
  dialog.showModal();
  if (body.all && sessionStorage.actionToken) submit(new FormData());
  else ask();
}
