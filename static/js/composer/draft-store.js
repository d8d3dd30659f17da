// Where drafts are kept: by key, the fields of a form that differ from what was served.
//
// A tab that types has its own copy, so that two tabs never overwrite each other. A shared list of every tab's
// copies outlives them. A tab with none of its own may borrow the latest, and then only mirrors it.
import { announce } from "../lib/events.js";
import { STORED } from "../lib/site.js";
import { place } from "../place/place.js";
import { showNotice } from "./notice.js";

export const OWN = `${STORED}${document.body.dataset.user}:`;
const PREFIX = `${OWN}draft:`;
// The versions of drafts that have been sent, for a tab that still has a copy of one.
const SENT = `${OWN}sent`;
const MOST_SENT = 100;
// No field has this name. It holds a draft's `version`, and the `conversation` and `url` where it was typed.
// One with a `stamp` goes to the person's other devices, where it `isRemote`: see draft-sync.js.
export const ABOUT = "@";

// Holds a draft even when the browser's storage is full.
const inThisPage = new Map();
const borrowed = new Map();
// The borrowed draft from which this tab's own has grown.
const origins = new Map();
const writers = new Map();
let editCount = 0;

const listAt = (name) => JSON.parse(localStorage.getItem(name)) ?? [];
const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const fieldsIn = ({ [ABOUT]: _, ...fields }) => fields;

export const versionOf = (draft) => draft?.[ABOUT]?.version;
const isUnsent = (draft) => !listAt(SENT).includes(versionOf(draft));
const newVersion = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

export const copiesAt = (key) => listAt(PREFIX + key).filter(isUnsent);
export const storeCopies = (key, copies) => store(localStorage, PREFIX + key, copies.length && copies);

export function ownDraft(key) {
  const draft = inThisPage.get(key) ?? JSON.parse(sessionStorage.getItem(PREFIX + key));
  return draft && isUnsent(draft) ? draft : null;
}

export function shownDraft(key) {
  return ownDraft(key) ?? borrowed.get(key) ?? null;
}

// Words come first, then what was typed in this browser, then the latest.
const rank = (copy) => 2 * hasWords(copy) + !copy[ABOUT]?.isRemote;

export function anyDraft(key) {
  const copies = copiesAt(key).filter((copy) => !copy[ABOUT]?.isDismissed);
  return ownDraft(key) ?? copies.sort((a, b) => rank(a) - rank(b)).at(-1) ?? null;
}

export function borrowDraft(key) {
  if (ownDraft(key)) return;
  borrowed.set(key, anyDraft(key));
  if (!borrowed.get(key)) borrowed.delete(key);
}

export function hasWords(draft) {
  return Boolean(draft?.text || draft?.files);
}

export function hasDraft(key) {
  return hasWords(anyDraft(key));
}

export function storedKeys() {
  const names = new Set([...Object.keys(localStorage), ...Object.keys(sessionStorage)]);
  return [...names].filter((name) => name.startsWith(PREFIX)).map((name) => name.slice(PREFIX.length));
}

export const draftKeys = () => storedKeys().filter(hasDraft).sort();

function stampFor(key) {
  if (!writers.has(key)) writers.set(key, newVersion());
  return `${writers.get(key)}.${++editCount}`;
}

let syncing;
let failures = 0;

export function withSync(work) {
  // A browser never asks again for a module that it failed to load.
  syncing ??= import(`./draft-sync.js${failures ? `?${failures}` : ""}`).catch(() => {
    failures += 1;
    syncing = null;
  });
  syncing.then((sync) => sync && work(sync));
}

// `at` is the draft's place, which the tab may have left.
export function writeDraft(key, given, at = place(), version = newVersion()) {
  const [fields, before] = [fieldsIn(given), shownDraft(key)];
  if (isSame(fields, fieldsIn(before ?? {}))) return;
  const { conversation, url, isTemporary } = at;
  const about = { version, conversation, url, stamp: !isTemporary && stampFor(key) };
  const draft = Object.keys(fields).length ? { ...fields, [ABOUT]: about } : null;
  const others = copiesAt(key).filter((each) => !isSame(each, before));
  if (borrowed.has(key)) origins.set(key, borrowed.get(key));
  borrowed.delete(key);
  inThisPage.set(key, draft);
  store(sessionStorage, PREFIX + key, draft);
  // What is typed in a temporary chat ends with its tab.
  storeCopies(key, draft && !isTemporary ? [...others, draft] : others);
  const hasEnded = !draft || hasWords(before) > hasWords(draft);
  if (about.stamp || before?.[ABOUT]?.stamp) withSync((sync) => sync.afterChange({ hasEnded }));
  if (key !== place().draftKey || hasWords(before) !== hasWords(draft)) announce("drafts:changed");
}

export function moveOrigin(from, to) {
  if (origins.has(from)) origins.set(to, origins.get(from));
  origins.delete(from);
}

// Only what was typed while it was on its way is left. Other tabs drop their copies of what was sent.
export function replaceSentDraft(key, text, left = {}, at = place()) {
  const copies = [shownDraft(key), origins.get(key)].filter((each) => text.includes(each?.text ?? ""));
  const versions = copies.map(versionOf).filter(Boolean);
  writeDraft(key, left, at);
  origins.delete(key);
  markSent(versions);
}

export function markSent(versions) {
  if (versions.length) store(localStorage, SENT, [...listAt(SENT), ...versions].slice(-MOST_SENT));
}

function store(storage, name, value) {
  try {
    if (value) storage.setItem(name, JSON.stringify(value));
    else storage.removeItem(name);
    return true;
  } catch {
    showNotice("This browser has no room to save your draft, so it would not survive a reload.");
  }
}

// After the shared list has changed at one key, or at any.
export function catchUp(changed) {
  const mirrored = [...borrowed.keys()].filter((key) => key === (changed ?? key));
  const own = Object.keys(sessionStorage).filter((each) => each.startsWith(PREFIX));
  const sent = own.map((each) => each.slice(PREFIX.length)).filter((key) => !ownDraft(key));
  for (const key of mirrored) borrowDraft(key);
  for (const key of sent) {
    inThisPage.delete(key);
    sessionStorage.removeItem(PREFIX + key);
  }
  for (const key of [...mirrored, ...sent]) announce("draft:replaced", key);
  announce("drafts:changed");
}

addEventListener("storage", ({ key: name }) => {
  if (name === SENT) catchUp();
  else if (name?.startsWith(PREFIX)) catchUp(name.slice(PREFIX.length));
});
