"""What the fully trained networks share: BERT, RoBERTa and AWD-LSTM."""
