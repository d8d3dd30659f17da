// The line above the composer that says what went wrong.
import { announce, delegate } from "../lib/events.js";

const notice = document.getElementById("notice");

export function showNotice(text) {
  announce("notice:shown");
  notice.hidden = false;
  notice.firstElementChild.textContent = text;
}

// A dialog covers the notice, so its form has a line of its own.
export function showProblem(form, text) {
  const problem = form.querySelector("[data-problem]");
  if (problem) Object.assign(problem, { hidden: !text, textContent: text });
  else showNotice(text);
}

export function hideNotice() {
  notice.hidden = true;
}

delegate("click", "#notice button", hideNotice);
