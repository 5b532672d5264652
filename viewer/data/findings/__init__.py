"""Judgement: the rules that hold for every runtime, their order, advice, and a folder for each runtime's own."""
