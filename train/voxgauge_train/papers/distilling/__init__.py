"""Teaches the papers' CNN and LSTM to give the score of `clarity`."""
