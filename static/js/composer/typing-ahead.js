// What is typed while another place or an editor is loading is meant for that, not for the draft on screen.
import { on } from "../lib/events.js";

const message = document.getElementById("message");

// The message as it was when the wait began.
let before = null;
let typed = "";
// A key has asked for an editor or a fork, and the places on the way there must not get the words.
let isHeld = false;

export const holdsTyping = () => isHeld;

export function holdTyping(holds) {
  isHeld = holds;
}

function write(field, text) {
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

export function isTypingAhead() {
  return before !== null;
}

export function startTypingAhead() {
  // A reviewer's page has no message box.
  before ??= message?.value ?? null;
}

// Nothing has come, so the words stay where they are.
export function stopTypingAhead() {
  before = null;
}

function takeOutOfMessage() {
  if (isTypingAhead() && message.value !== before && message.value.startsWith(before)) {
    typed += message.value.slice(before.length);
    write(message, before);
  }
  before = null;
}

export function deliverTo(field) {
  if (field === message && isHeld) return;
  if (field !== message) takeOutOfMessage();
  isHeld = false;
  const text = typed;
  typed = "";
  if (text) write(field, field.value + text);
}

export function giveUpOnEditor() {
  stopTypingAhead();
  // Or the words that were meant for it would be taken for shortcuts.
  if (isHeld) message.focus();
  isHeld = false;
  deliverTo(message);
}

// A form that has been sent is about to go, with whatever was typed into it after Enter.
export function keepTypedAfter(field, sent) {
  if (!field) return;
  const text = sent.get(field.name);
  typed += field.value.startsWith(text) ? field.value.slice(text.length) : field.value;
}

on("place:moving", takeOutOfMessage);
on("move:dropped", () => deliverTo(message));
