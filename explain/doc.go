// Package explain says why a proof has not passed.
//
// For each failing or pending leaf it gives the branch conditions that lead there, the
// status and output, what of the target the leaf misses, and values that reach it. The
// values come from Z3, and are checked by evaluating the path's constraints. It needs no K.
package explain
