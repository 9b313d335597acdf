package corpus

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/digate/digate/internal/corpus/input"
	"github.com/digate/digate/snapshot"
)

// Weights of a unit's cost, in bytes of C that take as long to compile.
const (
	startCost = 4 << 10
	// C++ spends its time on templates that its own size does not show.
	cxxFactor = 4
	// A binary's size is not known until it is built.
	projectCost = 1 << 20
)

// Shard returns one part of a corpus, in name order. The parts are of nearly
// equal cost and depend only on the units, so separate machines agree on them.
// A part is empty when there are more parts than units.
func Shard(units []Unit, shard snapshot.Shard) ([]Unit, error) {
	if shard == (snapshot.Shard{}) {
		return units, nil
	}
	if shard.Index < 1 || shard.Index > shard.Count {
		return nil, fmt.Errorf("there is no shard %s", shard)
	}
	type costed struct {
		unit Unit
		cost int64
	}
	queue := make([]costed, len(units))
	for i, unit := range units {
		if unit.Project != nil {
			queue[i] = costed{unit, projectCost}
			continue
		}
		if unit.Lit != nil {
			queue[i] = costed{unit, startCost}
			continue
		}
		info, err := os.Stat(unit.Path())
		if err != nil {
			return nil, err
		}
		queue[i] = costed{unit, startCost + info.Size()}
		if unit.Language() == CXX {
			queue[i].cost *= cxxFactor
		}
	}
	slices.SortStableFunc(queue, func(a, b costed) int { return cmp.Compare(b.cost, a.cost) })

	// Dearest first, each to the lightest part.
	var part []Unit
	loads := make([]int64, min(shard.Count, len(units)))
	for _, next := range queue {
		lightest := slices.Index(loads, slices.Min(loads))
		loads[lightest] += next.cost
		if lightest == shard.Index-1 {
			part = append(part, next.unit)
		}
	}
	input.SortByName(part)
	return part, nil
}
