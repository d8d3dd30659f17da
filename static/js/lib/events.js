// How the modules talk to each other, and to the page.

export function announce(name, detail) {
  document.dispatchEvent(new CustomEvent(name, { detail }));
}

export function on(name, listener) {
  document.addEventListener(name, (event) => listener(event.detail));
}

// Listens on the document, since the elements come and go.
export function delegate(type, selector, listener) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) listener(element, event);
  });
}
