"""What gensim's tutorials take from its tests."""
