// Why speech got no score: a name, and what to say while it happens.

export const REASONS = new Map([
  ["too_noisy", ["Too noisy", "Too noisy to score. Move closer, or quieten the room."]],
  ["clipped", ["Too loud for the microphone", "Too loud for the microphone. Move back a little."]],
  ["too_short", ["Too short", "Too short to score. Keep going."]],
  ["no_speech", ["Held vowels", "A held vowel is timed, not scored."]],
  ["other_speaker", ["Someone else", "That sounds like someone else."]],
]);
