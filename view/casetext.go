package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/kcfgtool/kcfgtool/kcfg"
)

// widestTable is the widest table of cases that is printed in columns.
const widestTable = 110

// tabulate adds its table of cases to a merged arrow, in words.
func (d *describer) tabulate(a *arrow, source kcfg.NodeID) error {
	if a.Kind != mergedArrow {
		return nil
	}
	table, err := d.caseTable(source, d.graph.Successor(source).(*kcfg.Edge))
	if err != nil {
		return err
	}
	a.Variables, a.shared = table.variables, d.briefConjuncts(table.shared)
	for i, row := range table.rows {
		c := &a.Cases[i]
		c.Also, c.own = d.briefConjuncts(row.rest), d.briefConjuncts(row.condition)
		switch {
		case row.condition == nil:
			c.own = []string{notRecorded}
		case c.own == nil:
			c.own = []string{"true"}
		}
	}
	for j, v := range table.variables {
		_, values := d.column(table, j, briefValue)
		for i, value := range values {
			a.Cases[i].Values = append(a.Cases[i].Values, binding{v.Name, cmp.Or(value, notRecorded)})
		}
	}
	return nil
}

// caseLines returns the table in columns or, if that is too wide, as a paragraph for each case.
func (a arrow) caseLines() []string {
	lines := titled("in all cases: ", a.shared)
	head := []string{"steps", "condition"}
	for _, v := range a.Variables {
		head = append(head, v.String())
	}
	hasMore := slices.ContainsFunc(a.Cases, func(c arrowCase) bool { return c.Also != nil })
	rows := [][]string{head}
	if hasMore {
		rows[0] = append(head, "also holds")
	}
	for _, c := range a.Cases {
		row := []string{strconv.Itoa(c.Depth), strings.Join(c.own, " #And ")}
		for _, value := range c.Values {
			row = append(row, value.Value)
		}
		rows = append(rows, append(row, strings.Join(c.Also, " #And "))[:len(rows[0])])
	}
	if table, fits := inColumns(rows); fits {
		return append(lines, table...)
	}
	for _, v := range a.Variables {
		if v.Places != nil {
			lines = append(lines, v.Name+" is in "+strings.Join(v.Places, ", "))
		}
	}
	for i, c := range a.Cases {
		lines = append(lines, fmt.Sprintf("case %d, %s", i+1, plural(c.Depth, "step")))
		lines = append(lines, titled("  if ", c.own)...)
		for _, value := range c.Values {
			lines = append(lines, "  "+value.Name+" = "+value.Value)
		}
		lines = append(lines, titled("  also ", c.Also)...)
	}
	return lines
}

func (v caseVariable) String() string {
	if v.Places == nil {
		return v.Name
	}
	return v.Name + " (" + strings.Join(v.Places, ", ") + ")"
}

func inColumns(rows [][]string) (lines []string, fits bool) {
	widths, total := make([]int, len(rows[0])), 0
	for j := range widths {
		for _, row := range rows {
			widths[j] = max(widths[j], utf8.RuneCountInString(row[j])+2)
		}
		if total += widths[j]; total > widestTable {
			return nil, false
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for j, text := range row {
			fmt.Fprintf(&line, "%-*s", widths[j], text)
		}
		lines = append(lines, line.String())
	}
	return lines, true
}
