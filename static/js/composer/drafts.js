// Keeps what is typed into a form with `data-draft`, under that key.
//
// Each tab has its own copy, so that two tabs never overwrite each other. A shared list of every tab's
// copies outlives them, and a tab that has none of its own takes the latest.
import { announce } from "../lib/events.js";
import { showNotice } from "./notice.js";

const PREFIX = `coppice:${document.body.dataset.user}:draft:`;
// Holds a draft even when the browser's storage is full.
const inThisPage = new Map();

export function ownDraft(key) {
  return inThisPage.get(key) ?? JSON.parse(sessionStorage.getItem(PREFIX + key));
}

function sharedDrafts(key) {
  return JSON.parse(localStorage.getItem(PREFIX + key)) ?? [];
}

function readDraft(key) {
  return ownDraft(key) ?? sharedDrafts(key).at(-1) ?? null;
}

function writeDraft(key, fields) {
  const draft = Object.keys(fields).length ? fields : null;
  const hadWords = hasDraft(key);
  const replaced = [ownDraft(key), draft].map((each) => JSON.stringify(each));
  const others = sharedDrafts(key).filter((each) => !replaced.includes(JSON.stringify(each)));
  inThisPage.set(key, draft);
  try {
    store(sessionStorage, key, draft);
    store(localStorage, key, draft ? [...others, draft] : others.length && others);
  } catch {
    showNotice("This browser has no room to save your draft, so it would not survive a reload.");
  }
  if (hadWords !== hasDraft(key)) announce("drafts:changed");
}

function store(storage, key, value) {
  if (value) storage.setItem(PREFIX + key, JSON.stringify(value));
  else storage.removeItem(PREFIX + key);
}

function fieldsOf(form) {
  return [...form.elements].filter(
    (field) => field.name && field.matches("textarea, select, input:not([type=hidden])"),
  );
}

// Checkboxes share a name, so each is known by its value too.
function nameOf(field) {
  return field.type === "checkbox" ? `${field.name}:${field.value}` : field.name;
}

function stateOf(field) {
  return field.type === "checkbox" ? "checked" : "value";
}

function servedValue(field) {
  if (field.type === "checkbox") return field.defaultChecked;
  return field.options ? (field.querySelector("[selected]") ?? field.options[0]).value : field.defaultValue;
}

export function isChanged(field) {
  return field[stateOf(field)] !== servedValue(field);
}

export function hasDraft(key) {
  const draft = readDraft(key);
  return Boolean(draft?.text || draft?.files);
}

export function isTouched(form) {
  return fieldsOf(form).some(isChanged);
}

export function saveDraft(form) {
  // A tick that came back by itself would look like a setting in force.
  const kept = form.matches("[data-keeps-only-words]") ? "textarea" : "*";
  const changed = fieldsOf(form).filter((field) => field.matches(kept) && isChanged(field));
  writeDraft(
    form.dataset.draft,
    Object.fromEntries(changed.map((field) => [nameOf(field), field[stateOf(field)]])),
  );
}

// Without `adopt`, what another tab is typing stays out of this one.
export function restoreDraft(form, { adopt = true } = {}) {
  const draft = (adopt ? readDraft : ownDraft)(form.dataset.draft) ?? {};
  writeDraft(form.dataset.draft, draft);
  for (const field of fieldsOf(form)) {
    const value = draft[nameOf(field)] ?? servedValue(field);
    // Setting even the same value would move the caret.
    if (field[stateOf(field)] !== value) field[stateOf(field)] = value;
    if (field.selectedIndex === -1) field.value = servedValue(field);
    if (nameOf(field) in draft) field.closest("details")?.setAttribute("open", "");
  }
  announce("draft:restored");
}

// For a draft that may no longer be the one on screen.
export function changeDraft(key, name, change) {
  const { [name]: old, ...others } = ownDraft(key) ?? {};
  const value = change(old ?? "");
  writeDraft(key, value ? { ...others, [name]: value } : others);
}

export function discardDraft(key) {
  if (key) writeDraft(key, {});
}

document.addEventListener("input", ({ target }) => target.form?.dataset.draft && saveDraft(target.form));
