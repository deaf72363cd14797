// Builds and updates the page. Text only ever becomes text nodes and attribute values, never markup.

const fill = (element, attributes, children) => {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value != null) set(element, name, value === true ? '' : value);
  }
  element.append(...nodes(children));
  return element;
};

// The content security policy allows styles through the object model only.
const set = (element, name, value) => name === 'style' ? element.style.cssText = value : element.setAttribute(name, value);

const nodes = children => children.flat(Infinity).filter(child => child !== false && child != null && child !== '');

/** Makes an element from "tag.class.class", optional attributes, and children. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split('.');
  const element = fill(document.createElement(tag), rest[0]?.constructor === Object ? rest.shift() : {}, rest);
  element.classList.add(...classes.filter(Boolean));
  return element;
}

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** Gives an element new children, touching only what differs, so that focus, selection and scrolling survive. */
export function show(parent, ...children) {
  const wanted = document.createDocumentFragment();
  wanted.append(...nodes(children));
  morphChildren(parent, wanted);
}

function morphChildren(parent, wanted) {
  const fresh = [...wanted.childNodes];
  fresh.forEach((node, index) => {
    const old = parent.childNodes[index];
    if (!old) parent.append(node);
    else if (old.nodeName !== node.nodeName) old.replaceWith(node);
    else if (!old.isEqualNode(node)) morph(old, node);
  });
  while (parent.childNodes.length > fresh.length) parent.lastChild.remove();
}

function morph(old, node) {
  if (old.nodeType === Node.TEXT_NODE) {
    old.data = node.data;
    return;
  }
  old.getAttributeNames().filter(name => !node.hasAttribute(name)).forEach(name => old.removeAttribute(name));
  for (const {name, value} of node.attributes) {
    if (old.getAttribute(name) !== value) set(old, name, value);
  }
  morphChildren(old, node);
}
