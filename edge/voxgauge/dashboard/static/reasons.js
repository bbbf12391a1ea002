// Why speech got no score: a name, what to say while it happens, and what to say afterwards.

export const REASONS = new Map([
  ["too_noisy", ["Too noisy", "It is too noisy. Move closer, or quieten the room.", "It was too noisy. Move closer, or quieten the room."]],
  ["clipped", ["Too loud for the microphone", "Move back from the microphone a little.", "It was too loud for the microphone. Move back a little."]],
  ["too_short", ["Too short", "", "It was too short to score."]],
  ["no_speech", ["Not words", "", "No words were heard."]],
  ["exercise", ["Exercises", "", ""]],
  ["other_speaker", ["Someone else", "That sounds like someone else.", "That sounded like someone else. If it was you, learn your voice again under Set up."]],
  ["two_voices", ["Two voices", "Two people seem to be talking.", "Two voices were heard. Practise where nobody else is talking."]],
  ["off_prompt", ["Other words", "", "That did not match the words on the screen."]],
]);
