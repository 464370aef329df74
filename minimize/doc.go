// Package minimize fuses consecutive edges, lifts splits above edges and flattens
// nested splits, so that a proof has one rule for each path between the nodes that
// must stay. It takes time linear in its output.
package minimize
