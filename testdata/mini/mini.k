// A small imperative language with calls, written to test kcfgtool against K.
module MINI-SYNTAX
  imports INT-SYNTAX
  imports BOOL-SYNTAX

  syntax Var ::= "$a" [symbol(a)] | "$b" [symbol(b)] | "$c" [symbol(c)] | "$d" [symbol(d)]
               | "$n" [symbol(n)] | "$s" [symbol(s)]
  syntax Exp ::= Int | Bool | Var
               | "(" Exp ")"          [bracket]
               | "abs" "(" Exp ")"    [symbol(abs), strict]
               | "clamp" "(" Exp ")"  [symbol(clamp), strict]
               | "enc" "(" Exp ")"    [symbol(enc), strict]
               | "opt" "(" Exp ")"    [symbol(opt), strict]
               | "put" "(" Exp ")"    [symbol(put), strict]
               | "quot" "(" Exp ")"   [symbol(quot), strict]
               | "coin"               [symbol(coin)]
               | "read"               [symbol(read)]
               > Exp "+" Exp          [symbol(plus), left, seqstrict]
               > Exp "<=" Exp         [symbol(le), seqstrict]
  syntax Stmt ::= "skip"                                           [symbol(skip)]
                | Var "=" Exp ";"                                  [symbol(assign), strict(2)]
                | "assert" Exp ";"                                 [symbol(assert), strict]
                | "if" "(" Exp ")" "{" Stmt "}" "else" "{" Stmt "}" [symbol(if), strict(1)]
                | "while" "(" Exp ")" "{" Stmt "}"                 [symbol(while)]
                > Stmt Stmt                                        [symbol(seq), left]
endmodule

module MINI
  imports MINI-SYNTAX
  imports INT
  imports BOOL
  imports MAP
  imports LIST
  imports BYTES
  imports K-EQUAL

  syntax KResult ::= Int | Bool
  syntax Opt ::= "none" [symbol(none)] | some(Int) [symbol(some)]

  configuration <T>
    <k> $PGM:Stmt </k>
    <env> .Map </env>
    <ret> 0 </ret>
    <output> .Bytes </output>
    <option> none </option>
    <storage> .Map </storage>
    <log> .List </log>
  </T>

  rule [var]:    <k> X:Var => I ... </k> <env> ... X |-> I:Int ... </env>
  rule [plus]:   <k> I:Int + J:Int => I +Int J ... </k>
  rule [le]:     <k> I:Int <= J:Int => I <=Int J ... </k>
  rule [skip]:   <k> skip => .K ... </k>
  rule [assign]: <k> X = I:Int ; => .K ... </k> <env> ... X |-> (_ => I) ... </env>
  rule [seq]:    <k> S1:Stmt S2:Stmt => S1 ~> S2 ... </k>
  rule [if-t]:   <k> if (B:Bool) { S } else { _ } => S ... </k> requires B
  rule [if-f]:   <k> if (B:Bool) { _ } else { S } => S ... </k> requires notBool B
  rule [while]:  <k> while (B) { S } => if (B) { S while (B) { S } } else { skip } ... </k>
  rule [ok]:     <k> assert B:Bool ; => .K ... </k> requires B
  rule [fail]:   <k> assert B:Bool ; => #fail ... </k> requires notBool B
  rule [heads]:  <k> coin => 0 ... </k>
  rule [tails]:  <k> coin => 1 ... </k>
  rule [read]:   <k> read => ?I:Int ... </k> ensures 0 <=Int ?I

  // Calls leave their result in a cell and halt, as in KEVM.
  syntax KItem ::= "#fail" [symbol(fail)] | "#end" [symbol(end)] | "#halt" [symbol(halt)]
                 | "#ret" [symbol(ret)] | "#dec" [symbol(dec)] | "#get" [symbol(get)] | "#load" [symbol(load)]
                 | #abs(Int) [symbol(#abs)] | #clamp(Int) [symbol(#clamp)] | #enc(Int) [symbol(#enc)]
                 | #opt(Int) [symbol(#opt)] | #put(Int) [symbol(#put)] | #quot(Int) [symbol(#quot)]
                 | #when(Bool, KItem, KItem) [symbol(when)]
                 | #setRet(Int) [symbol(setRet)] | #setOut(Int) [symbol(setOut)]
                 | #setOpt(Opt) [symbol(setOpt)] | #store(Int) [symbol(store)] | #div(Int) [symbol(div)]
  rule <k> abs(I:Int)   => #abs(I)   ~> #ret ... </k>
  rule <k> clamp(I:Int) => #clamp(I) ~> #ret ... </k>
  rule <k> quot(I:Int)  => #quot(I)  ~> #ret ... </k>
  rule <k> enc(I:Int)   => #enc(I)   ~> #dec ... </k>
  rule <k> opt(I:Int)   => #opt(I)   ~> #get ... </k>
  rule <k> put(I:Int)   => #put(I)   ~> #load ... </k>
  rule [halt]:   <k> #end => #halt ... </k>
  rule [when-t]: <k> #when(B, X, _) => X ... </k> requires B
  rule [when-f]: <k> #when(B, _, Y) => Y ... </k> requires notBool B
  rule <k> #abs(I)   => #when(I <Int 0, #setRet(0 -Int I), #setRet(I)) ... </k>
  rule <k> #clamp(I) => #when(I <Int 0, #setRet(0), #when(100 <Int I, #setRet(100), #setRet(I))) ... </k>
  rule <k> #quot(I)  => #when(I ==Int 0, #setRet(0), #div(I)) ... </k>
  rule <k> #enc(I)   => #when(I <Int 0, #setOut(0 -Int I), #setOut(I)) ... </k>
  rule <k> #opt(I)   => #when(I <Int 0, #setOpt(none), #setOpt(some(I))) ... </k>
  rule <k> #put(I)   => #when(I <Int 0, #end, #store(I)) ... </k>
  rule <k> #setRet(I) => #end ... </k> <ret> _ => I </ret>
  rule <k> #div(I) => #end ... </k> <ret> _ => 100 /Int I </ret> requires I =/=Int 0 [preserves-definedness]
  rule <k> #setOut(I) => #end ... </k> <output> _ => buf(I) </output>
  rule <k> #setOpt(O) => #end ... </k> <option> _ => O </option>
  rule <k> #store(I)  => #end ... </k> <storage> M => M [ 0 <- I ] </storage> <log> ... .List => ListItem(I) </log>
  rule <k> #halt ~> #ret => I ... </k> <ret> I </ret>
  rule <k> #halt ~> #dec => word(B) ... </k> <output> B </output>
  rule [get-none]: <k> #halt ~> #get => 0 ... </k> <option> none </option>
  rule [get-some]: <k> #halt ~> #get => I ... </k> <option> some(I) </option>
  rule <k> #halt ~> #load => lookup(M, 0) ... </k> <storage> M </storage>

  // Like KEVM's #buf, #asWord and #lookup: known to the prover through lemmas, not through SMT.
  syntax Bytes ::= buf(Int) [function, total, no-evaluators, symbol(buf)]
  syntax Int ::= word(Bytes) [function, total, no-evaluators, symbol(word), smtlib(word)]
               | lookup(Map, Int) [function, total, no-evaluators, symbol(lookup), smtlib(lookup)]
  rule word(buf(I)) => I [simplification]
  rule lookup(_:Map [ K <- V:Int ], K) => V [simplification]
endmodule
