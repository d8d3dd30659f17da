// A setup's folded fields still say what they hold.
import { setupIn } from "../composer/setup-fields.js";

export function describeFolded(holder) {
  const { temperature, max_tokens: limit, reasoning_effort: effort, tools } = setupIn(holder);
  const said = [temperature && `temperature ${temperature}`, limit && `limit ${limit}`];
  said.push(effort && `${effort} effort`, ...tools);
  holder.querySelector("[data-folded]").textContent = said.filter(Boolean).join(" · ");
}
