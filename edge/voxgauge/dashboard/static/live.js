// The connection to the server, and the latest word from each device.

const SILENCE_MS = 10_000;
const RETRY_MS = 1500;
const ANSWER_MS = 5000;
const MOST_MODELS = 16;
const GONE_MS = 90_000;

export const live = {
  connected: null, // Null until the first attempt has ended.
  broker: null,
  // The one device that this page shows. Another device is another page, so nothing carries over.
  name: new URLSearchParams(location.search).get("device") || null,
  hub: undefined, // Whether the server has every device of a broker. Unknown until it has said.
  clockAheadMs: 0, // Of the server's clock.
  devices: new Map(),
};

let socket;
const unanswered = new Map();
const listeners = [];

export const addressOf = (name, view = "") => `?${new URLSearchParams({ device: name })}${view && `#${view}`}`;

// Each event of a kind, about this page's device, once it has been noted.
export function listen(kind, listener) {
  listeners.push([kind, listener]);
}

export function connect(onChange) {
  const address = new URL("live", location.href);
  address.protocol = address.protocol.replace("http", "ws");
  if (live.name) address.searchParams.set("device", live.name);
  socket = new WebSocket(address);
  let watchdog = setTimeout(lose, SILENCE_MS);
  socket.onclose = lose;
  socket.onmessage = (message) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(lose, SILENCE_MS);
    live.connected = true;
    const event = JSON.parse(message.data);
    take(event);
    onChange();
  };

  async function lose() {
    clearTimeout(watchdog);
    socket.onclose = socket.onmessage = null;
    socket.close();
    Object.assign(live, { connected: false, broker: null });
    onChange();
    setTimeout(() => connect(onChange), RETRY_MS);
    // A WebSocket is not told why it was refused.
    const page = await fetch("./", { signal: AbortSignal.timeout(RETRY_MS) }).catch(() => null);
    if (page?.status === 401) location.reload();
  }
}

// Resolves to the device's answer, with the `sessions` that came before it.
export function command(action, fields = {}, patienceMs = ANSWER_MS) {
  const id = `page-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;
  return new Promise((resolve, reject) => {
    unanswered.set(id, { resolve, reject, sessions: [] });
    setTimeout(() => {
      unanswered.delete(id);
      reject(new Error("The monitor did not answer. Check that it is running, and try again."));
    }, patienceMs);
    if (socket.readyState === WebSocket.OPEN) {
      socket.send(JSON.stringify({ device: live.name, command: { action, id, ...fields } }));
    }
  });
}

export const now = () => Date.now() + live.clockAheadMs;

// The milliseconds since a message arrived.
export const age = (message) => (message ? performance.now() - message.at : Infinity);

// By the server's clock. A report that was seen to arrive needs no trust in the device's own.
export function lastSeen({ health }) {
  if (!health) return NaN;
  const arrived = now() - age(health);
  return health.retained && !live.broker?.direct ? Math.min(Date.parse(health.time), arrived) : arrived;
}

// A broker that was restarted can keep `online` for a device that died meanwhile.
export const gone = (device) => now() - lastSeen(device) > GONE_MS;

export function modelsOf(device, kind) {
  const kinds = device.health?.model_kinds ?? {};
  // A device of an older release does not say, and its hearing scores name a loss.
  const kindOf = (model) => kinds[model] ?? (device.scores.get(model)?.hearing_loss ? "hearing" : "speech");
  const models = new Set([...Object.keys(device.health?.models ?? {}), ...Object.keys(kinds), ...device.scores.keys()]);
  return [...models].filter((model) => kindOf(model) === kind);
}

export const onlyHearing = (device) => modelsOf(device, "hearing").length > 0 && !modelsOf(device, "speech").length;

export function blankDevice() {
  return { scores: new Map(), results: new Map(), latest: new Map() };
}

function take(event) {
  const { kind, device: name, data } = event;
  if (kind === "clock") {
    live.clockAheadMs = 1000 * data - Date.now();
  } else if (kind === "refused") {
    for (const { reject } of unanswered.values()) reject(new Error(`Not sent: ${data}`));
  } else if (kind === "broker") {
    // Only what the server sends again is still true.
    if (!live.broker || !(data.direct || (data.connected && live.broker.connected))) live.devices.clear();
    Object.assign(live, { broker: data, hub: !name, name: live.name ?? name });
  } else if (live.name === null || name === live.name) {
    if (!live.devices.has(name)) live.devices.set(name, blankDevice());
    note(live.devices.get(name), event);
  } else {
    return;
  }
  for (const [wanted, listener] of listeners) if (wanted === kind) listener(event);
}

function note(device, { kind, data, model, retained }) {
  const message = data !== null && kind !== "status" ? { ...data, at: performance.now(), retained } : data;
  // What was heard before belongs to another session, or to none.
  if (kind === "session" && data?.session !== device.session?.session) {
    for (const [each, score] of device.scores) device.scores.set(each, { ...score, session_speech_s: null });
  }
  const byModel = { score: device.scores, result: device.results, latest: device.latest }[kind];
  if (byModel) keep(byModel, String(model), message, MOST_MODELS);
  else if (kind === "sessions") unanswered.get(data?.id)?.sessions.push(...data.sessions);
  else device[kind] = message;
  const asked = kind === "session" && unanswered.get(data?.id);
  if (asked) data.error ? asked.reject(new Error(data.error)) : asked.resolve({ ...data, sessions: asked.sessions });
}

function keep(map, key, value, most) {
  if (value === null) return void map.delete(key);
  map.set(key, value);
  if (map.size > most) map.delete(map.keys().next().value);
}
