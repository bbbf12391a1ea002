"""Whose voice it is: the speaker encoder, enrolment, and the check of each utterance."""
