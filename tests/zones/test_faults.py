"""No pawn is doubled or lost, whatever is killed or frozen. bench.py runs the same for longer."""

import chaos
import cluster


class Faults(cluster.Case):
    def test_pawns_outlive_kills_and_freezes(self):
        chaos.run(self, seed=1, pawns=100, faults=24, crossings=600)
