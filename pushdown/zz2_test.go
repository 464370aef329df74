package pushdown_test
import ("testing";"os";"strconv";"time";"context";"fmt";"strings"
"github.com/kcfgtool/kcfgtool/internal/sketch"
"github.com/kcfgtool/kcfgtool/pushdown"
"github.com/kcfgtool/kcfgtool/verify")
func shape(kind string, n int) string {
 var b strings.Builder
 f := func(s string, a ...any){ fmt.Fprintf(&b, s+"\n", a...) }
 f("1 {k: run, pc: 0, x: X, y: Y, z: encode(A0,A1,A2,A3,A4,A5,A6,A7,A8,A9,A10,A11,A12,A13,A14)}"); f("2 {k: halt, pc: P, x: XF, y: YF, z: Z.K}")
 id := 2; next := func() int { id++; return id }
 var tree func(at, lo, hi, level int, leaf func(at, i int))
 tree = func(at, lo, hi, level int, leaf func(at, i int)) {
  if hi-lo==1 { leaf(at, lo); return }
  m := (lo+hi)/2; s,a,c := next(),next(),next()
  f("%d -1-> %d {pc: %d}", at, s, m); f("%d splits %d if A%d < %d", s,a,level,m); f("%d splits %d if %d <= A%d", s,c,m,level)
  tree(a,lo,m,level+1,leaf); tree(c,m,hi,level+1,leaf)
 }
 halt := func(at,i int){ e:=next(); f("%d -1-> %d {k: halt, x: %d} is terminal", at,e,i); f("%d covered by 2", e) }
 switch kind {
 case "switch":
  for i:=range n { a:=next(); c:=fmt.Sprint("X == ",i); if i==0 {c="X <= 0"}; if i==n-1 {c=fmt.Sprint("X >= ",i)}; f("1 splits %d if %s",a,c); halt(a,i) }
 case "comb":
  at:=1; for i:=range n { s,a,c:=next(),next(),next(); f("%d -1-> %d {pc: %d}",at,s,i); f("%d splits %d if X == %d",s,a,i); f("%d splits %d if X != %d",s,c,i); halt(a,i); at=c }; halt(at,n)
 case "apart":
  tree(1,0,n,0,func(at,i int){ f("%d -1-> %d {k: f(%d)} is stuck", at,next(),max(i,n/2)) })
 case "divide":
  tree(1,0,n/2,0,func(at,i int){ s,a,c:=next(),next(),next(); f("%d -1-> %d",at,s); f("%d splits %d if Y == 0",s,a); f("%d splits %d if Y != 0",s,c); halt(a,i); e:=next(); f("%d -1-> %d {k: halt, x: %d / Y} is terminal", c,e,i); f("%d covered by 2", e) })
 }
 return b.String()
}
func TestYY(t *testing.T) {
 for _, kind := range strings.Fields(os.Getenv("K")) { for _, ns := range strings.Fields(os.Getenv("N")) { for _, nomin := range []bool{false,true} {
 n,_ := strconv.Atoi(ns); p := sketch.Proof(shape(kind,n))
 ctx,cancel := context.WithTimeout(t.Context(), 15*time.Second); defer cancel()
 fmt.Print(kind," ",n," ",nomin,": ")
 last := cpu(); lap := func(s string, v *verify.Result, err error){ now:=cpu(); if err!=nil {fmt.Printf("%s %.2f ERR | ",s,now-last)} else {fmt.Printf("%s %.2f %v q%d | ", s, now-last, v.Verdict, v.SolverQueries)}; last=now }
 r,err := pushdown.Run(ctx,p,pushdown.Options{NoMinimize:nomin})
 if err!=nil {lap("push",nil,err); fmt.Println(); continue}
 fmt.Print(r.After); lap("push", r.Verification,nil)
 v,err := verify.Check(ctx,r.Proof,verify.Options{}); lap("check", v,err)
 e,err := pushdown.Expand(ctx,r.Proof,verify.Options{}); if err!=nil {lap("expand",nil,err)} else {lap("expand", e.Verification,nil)}; fmt.Println()
 }}}
}
