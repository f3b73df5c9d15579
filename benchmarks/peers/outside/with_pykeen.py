"""Trains PyKEEN's TransE, and prints its filtered MRR each time that its training time has doubled.

    python with_pykeen.py SECONDS THREADS SCORED TRAIN OTHERS...

Reading the files and scoring are not timed.
"""

import json
import sys
import time

import torch
from pykeen.evaluation import RankBasedEvaluator
from pykeen.losses import NSSALoss
from pykeen.models import TransE
from pykeen.training import SLCWATrainingLoop
from pykeen.triples import TriplesFactory

DIM, NEGATIVES, BATCH, RATE, MARGIN = 100, 8, 2048, 0.005, 9

allowed, threads, scored, train, *others = sys.argv[1:]
torch.set_num_threads(int(threads))
triples = TriplesFactory.from_path(train)
numbering = {"entity_to_id": triples.entity_to_id, "relation_to_id": triples.relation_to_id}
scored, *others = (TriplesFactory.from_path(each, **numbering).mapped_triples for each in (scored, *others))
model = TransE(
    triples_factory=triples, embedding_dim=DIM, entity_constrainer=None, loss=NSSALoss(MARGIN), random_seed=0
)
loop = SLCWATrainingLoop(
    model=model,
    triples_factory=triples,
    optimizer=torch.optim.Adam(model.parameters(), RATE),
    negative_sampler_kwargs={"num_negs_per_pos": NEGATIVES},
    automatic_memory_optimization=False,
)
epochs, seconds, due = 0, 0.0, int(allowed) / 8
while seconds < int(allowed):
    loop.optimizer.param_groups[0]["lr"] = RATE * (1 - seconds / int(allowed))
    started, epochs = time.monotonic(), epochs + 1
    loop.train(triples, num_epochs=epochs, batch_size=BATCH, continue_training=epochs > 1, use_tqdm=False)
    if (seconds := seconds + time.monotonic() - started) >= due:
        due *= 2
        known = [triples.mapped_triples, *others]
        ranks = RankBasedEvaluator().evaluate(
            model, scored, batch_size=2, additional_filter_triples=known, use_tqdm=False
        )
        print(json.dumps({"epochs": epochs, "seconds": seconds, "mrr": ranks.get_metric("mrr")}), flush=True)
