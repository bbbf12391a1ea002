// Guided practice.

import { $, onPress, setText } from "./dom.js";
import { reachable } from "./sign.js";

export function startPractice(page) {
  onPress($("session"), () => (page.device.session.session ? page.send("stop") : page.start({ task: "speech" })));
}

export function drawPractice({ device }) {
  $("session").disabled = !reachable(device);
  setText($("session").lastChild, device.session?.session ? "Stop" : "Start");
}
