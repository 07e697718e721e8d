"""Four LSTM models from the report that introduces CBiMPM. None uses the dependency parse.

`convrnn` holds ConvRNN-Naive and ConvRNN-Skip, which encode each passage separately with an LSTM
and a convolution. `bimpm` holds BiMPM (bilateral multi-perspective matching), which matches the
words of the two passages, and CBiMPM (convolutional BiMPM), which adds that convolution to it.
Start with `convrnn`.
"""
