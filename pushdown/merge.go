package pushdown

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// member is one case of a merge.
type member struct {
	arm       int // the site's arm that it comes from
	condition []*term.Term
	step      kcfg.Case
	end       *kcfg.Node
}

// mergeGroup merges as much of a group as it can. Arms that stand in the way of the
// others may still merge with each other.
func (s *site) mergeGroup(group []int) {
	if len(group) < 2 {
		return
	}
	x := &expansion{editor: s.editor}
	members, obstacles := s.members(group, x)
	if len(obstacles) == 0 {
		obstacles = s.merge(members, len(group) == len(s.arms))
	}
	if len(obstacles) == 0 {
		s.remove(x.obsolete)
		for _, i := range group {
			s.isGone[i] = true
			s.Graph.Remove(s.arms[i].head)
		}
		return
	}
	s.remove(x.created)
	var blocked, free []int
	for _, i := range group {
		if reason, ok := obstacles[i]; ok {
			blocked = append(blocked, i)
			s.Explain(s.arms[i].edge.Target, reason)
		} else {
			free = append(free, i)
			s.Explain(s.arms[i].edge.Target, "the other branches of the group stayed apart")
		}
	}
	if len(free) > 0 {
		s.mergeGroup(free)
		s.mergeGroup(blocked)
	}
}

// members returns a group's cases. An arm that is merged already is taken apart
// first, so that merged nodes never nest.
func (s *site) members(group []int, x *expansion) (members []member, obstacles map[int]string) {
	obstacles = map[int]string{}
	for _, i := range group {
		arms := []arm{s.arms[i]}
		if arms[0].edge.IsMerged() {
			var err error
			if arms, err = x.branch(s.arms[i]); err != nil {
				obstacles[i] = "merged already, and " + err.Error()
			}
		}
		for _, a := range arms {
			members = append(members, member{i, a.condition, a.edge.Cases[0], s.Graph.Node(a.edge.Target)})
		}
	}
	return members, obstacles
}

func blockAll(members []member, reason string) map[int]string {
	obstacles := map[int]string{}
	for _, m := range members {
		obstacles[m.arm] = reason
	}
	return obstacles
}

// merge makes the merged edge for some members, or says which arms stand in its way.
func (s *site) merge(members []member, isWhole bool) (obstacles map[int]string) {
	conditions, ends := make([]*term.Term, len(members)), map[kcfg.NodeID]bool{}
	edge := &kcfg.Edge{Target: members[0].end.ID}
	for i, m := range members {
		conditions[i], ends[m.end.ID] = term.And(m.condition...), true
		edge.Cases = append(edge.Cases, kcfg.Case{Depth: m.step.Depth, Rules: m.step.Rules, Condition: conditions[i]})
	}
	if isWhole {
		if coverage := s.Prover.Exhaustive(s.source.Constraints, conditions); coverage.Verdict != smt.Proved {
			return blockAll(members, notExhaustive(s.source.ID, coverage))
		}
	}
	if len(ends) > 1 && len(ends) < len(members) {
		return blockAll(members, "only some branches of the group end in the same node")
	}
	if len(ends) == 1 && kcfg.RecordsCases(members[0].end.CTerm, len(members)) {
		return blockAll(members, "one of its constraints would pass for the conditions of a merged edge")
	}
	m := &merger{site: s, members: members, conditions: conditions, isWhole: isWhole}
	if len(ends) > 1 {
		edge.Target, obstacles = m.addMergedNode()
	} else if !isWhole {
		obstacles = m.guardConditions()
	}
	if len(obstacles) > 0 {
		return obstacles
	}
	var reach []*term.Term
	if !isWhole {
		reach = m.reach()
	}
	s.merged[members[0].arm] = conditionArm(reach, edge)
	s.Record([]kcfg.NodeID{edge.Target}, slices.Collect(maps.Keys(ends)))
	return nil
}

func notExhaustive(source kcfg.NodeID, coverage smt.Result) string {
	if coverage.Verdict == smt.Undecided {
		return fmt.Sprintf("it is undecided whether the branches of node %d cover it: %s", source, coverage.Reason)
	}
	reason := fmt.Sprintf("the branches of node %d are not exhaustive", source)
	var values []string
	for _, name := range slices.Sorted(maps.Keys(coverage.Model)) {
		values = append(values, name+" = "+coverage.Model[name])
	}
	if values != nil {
		reason += ": none takes " + strings.Join(values, ", ")
	}
	return reason
}
