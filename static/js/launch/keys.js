// Ctrl+Enter presses the button of a dialog that spends money, from any of its fields.
import { delegate } from "../lib/events.js";
import { isComposing } from "../lib/keys.js";

delegate("keydown", ".launch :is(input, textarea, select)", ({ form }, event) => {
  if (event.key !== "Enter" || isComposing(event) || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  form.querySelector(".button--go").click();
});
