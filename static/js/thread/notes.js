// Drafts a note from other branches. A draft is added below what is already written, never over it.
import { changeDraft } from "../composer/drafts.js";
import { showProblem } from "../composer/notice.js";
import { request } from "../lib/http.js";
import { place } from "../place/place.js";

export async function draftNote(button) {
  const { form } = button;
  const { text } = form.elements;
  const progress = form.querySelector("progress");
  if (!progress.hidden) return;
  progress.hidden = false;
  showProblem(form, "");
  try {
    const body = new URLSearchParams(new FormData(form));
    body.delete("csrfmiddlewaretoken");
    const at = place();
    const draft = await request(button.dataset.draftsFrom, { method: "POST", body, isSlow: true });
    const written = text.value.trimEnd();
    // The dialog may have been closed, or opened for other branches, meanwhile.
    changeDraft(
      form.dataset.draft,
      "text",
      (typed) => [typed.trimEnd(), draft].filter(Boolean).join("\n\n"),
      at,
    );
    text.focus();
    if (!written) text.scrollTop = 0;
  } catch (error) {
    showProblem(form, error.message);
  }
  progress.hidden = true;
}
