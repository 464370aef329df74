// Package proof reads and writes K proofs in pyk's formats, and tells their status.
//
// A proof is stored as a directory, with its subproofs beside it in the same
// folder, or as one JSON file. Every save is atomic: whenever a program is
// killed, the old proof or the new one is there, whole.
package proof
