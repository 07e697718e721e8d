"""RHD, a model that compares two passages through their (relation, head, dependent) triplets.

It follows Du, Zong and Su, "Conducting Natural Language Inference with Word-Pair-Dependency and
Local Context". Equation numbers in this package are that paper's. Start with `model`, whose
`forward` lists the steps in the paper's order, and then read `build`, which chooses the layer for
each step. `refine` and `committee` hold this project's additions to the paper.
"""
