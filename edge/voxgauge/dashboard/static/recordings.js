// Lists, uploads and removes sessions and recordings.

import { $, confirmed, element, post, say } from "./dom.js";
import { fragment } from "./fragment.js";

const [FIRST_ROWS, MOST_ROWS] = [25, 1600];
const LARGEST_MB = 1000;

let limit = FIRST_ROWS;
let changes = 0;

const drawList = fragment($("recordings-list"), "recordings", () => {
  const list = $("recordings-list");
  if (list.querySelector("[data-stored]")) $("upload").hidden = Boolean(list.querySelector("[data-simulated]"));
  if (limit >= MOST_ROWS) list.querySelector("[data-more]")?.replaceWith(element("p", "For earlier ones, choose a date above."));
});

export function startRecordings(page) {
  const { task, prompt } = $("upload").elements;
  task.addEventListener("change", () => {
    prompt.required = task.value === "reading";
    $("upload-prompt").hidden = !prompt.required;
  });
  $("upload").addEventListener("submit", (event) => {
    event.preventDefault();
    upload(page);
  });
  $("recordings-shown").addEventListener("submit", (event) => event.preventDefault());
  $("recordings-shown").addEventListener("change", () => (limit = FIRST_ROWS));
  $("recordings-list").addEventListener("click", async ({ target }) => {
    const { what, more } = target.dataset;
    if (more !== undefined) limit *= 2;
    if (what && (await confirmed(`Remove “${what}” from the history?`, "Remove it"))) {
      await page.send("remove", { ids: [target.value] });
      $("upload-outcomes").replaceChildren();
      changes += 1;
    }
    page.draw();
  });
}

export function drawRecordings({ name, device }) {
  const chosen = Object.fromEntries(new FormData($("recordings-shown")));
  drawList({ device: name, limit, ...chosen }, [changes, device.trend?.time]);
}

async function upload(page) {
  const { files, date, task, prompt, send } = $("upload").elements;
  const about = { device: page.name, date: date.value, task: task.value };
  $("upload-outcomes").replaceChildren();
  send.disabled = true;
  let failed = false;
  for (const file of [...files.files]) {
    const outcome = $("upload-outcomes").appendChild(element("p", `Adding ${file.name}…`));
    try {
      if (file.size > LARGEST_MB * 1e6) throw new Error(`${file.name} is over ${LARGEST_MB} MB`);
      const response = await post("upload", { ...about, name: file.name, prompt: prompt.required ? prompt.value : "" }, file);
      const { text, doubtful } = await response.json();
      Object.assign(outcome, { textContent: text, className: doubtful ? "problem" : "success" });
    } catch (error) {
      say(outcome, `Not added. ${error.message}`, true);
      failed = true;
    }
    changes += 1;
  }
  // The next files must not get this date by oversight.
  if (!failed) files.value = date.value = "";
  send.disabled = false;
}
