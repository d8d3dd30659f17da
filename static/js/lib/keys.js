// Enter in a message box, and the page's shortcuts.
import { isTouch } from "./device.js";
import { delegate } from "./events.js";

// Safari ends the composition before it reports the Enter that confirmed it, and marks that with this code.
const IME_KEY_CODE = 229;

export function isComposing(event) {
  return event.isComposing || event.keyCode === IME_KEY_CODE;
}

delegate("keydown", "textarea[data-enter-submits]", (textarea, event) => {
  const isNewLine = event.shiftKey || (isTouch && !event.ctrlKey && !event.metaKey);
  if (event.key !== "Enter" || isNewLine || isComposing(event)) return;
  event.preventDefault();
  textarea.form.requestSubmit();
});

document.addEventListener("keydown", (event) => {
  const hasModifier = event.ctrlKey || event.metaKey;
  if (hasModifier && event.shiftKey && event.key.toLowerCase() === "o") {
    event.preventDefault();
    // The dialog would stay, on top of the wrong conversation.
    if (!document.querySelector("dialog[open]")) document.getElementById("new-chat")?.click();
  }
  // After a click elsewhere, typing still goes into the message. Space is left to buttons and scrolling.
  const isStray = !event.defaultPrevented && !event.target.closest("input, textarea, select, dialog");
  if (isStray && !hasModifier && /^\S$/u.test(event.key)) document.getElementById("message")?.focus();
});
