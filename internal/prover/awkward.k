// The two sides of each rule make an edge, in each direction, that is hard to write as a rule.
module AWKWARD
  imports BOOL
  imports BYTES
  imports ID
  imports INT
  imports LIST
  imports MAP
  imports SET
  imports STRING

  syntax Owner ::= Int | "nobody" [symbol(nobody)]
  syntax Ints ::= List{Int, ","}
  syntax Op ::= "GAS" | step(Int) | named(Id) | say(String) | sum(Ints) | Int ":" Op | Op "[" Int "]"
              | "twin" Int [symbol(twinInt)] | "twin" Bytes [symbol(twinBytes)]

  configuration <T>
    <k> $PGM:Op </k>
    <owner> nobody </owner>
    <data> .Bytes </data>
    <env> .Map </env>
    <seen> .Set </seen>
    <stack> .List </stack>
    <extra multiplicity="?"> 0 </extra>
    <accounts>
      <account multiplicity="*" type="Map"> <id> 0 </id> <balance> 0 </balance> <nonce> 0 </nonce> </account>
    </accounts>
  </T>

  rule [names]:     <k> step(1) => named(#token("M", "Id")) ~> GAS ... </k>
  rule [strings]:   <k> step(2) => say("a \"b\" \\ \n </k> \x2f/ c\x20rule\x20/\x2a") ... </k> <data> _ => b"\x00`\"" </data>
  rule [lists]:     <k> step(3) ~> I:Int => sum(I, -1, .Ints) ~> (I : (1 : GAS))[2] ... </k>
  rule [twins]:     <k> twin I:Int => twin B ~> twin I ... </k> <data> B </data>
  rule [narrow]:    <k> step(4) => .K ... </k> <owner> _:Int </owner>
  rule [call]:      <k> step(5) ~> I:Int => I ~> I +Int 1 ... </k>
  rule [entries]:   <k> step(6) => .K ... </k> <env> ... 1 |-> (_:Int => 2) ... </env>
  rule [entry]:     <k> step(17) => .K ... </k> <env> 1 |-> 2 (.Map => 3 |-> 4) </env>
  rule [update]:    <k> step(7) => M ... </k> <env> M => M[1 <- 2] </env>
  rule [items]:     <k> step(8) => .K ... </k> <seen> .Set => SetItem(1) SetItem(2) </seen> <stack> (.List => ListItem(0)) ... </stack>
  rule [optional]:  <k> step(9) => .K ... </k> <extra> _ </extra>
  rule [absent]:    <k> step(10) => .K ... </k> (.Bag => <extra> 1 </extra>)
  rule [balance]:   <k> step(11) => .K ... </k> <account> <id> 1 </id> <balance> _ => 0 </balance> ... </account>
  rule [first]:     <k> step(12) => .K ... </k> <accounts> .Bag => <account> <id> 1 </id> ... </account> </accounts>
  rule [another]:   <k> step(13) => .K ... </k> <accounts> (.Bag => <account> <id> 2 </id> ... </account>) <account> <id> 1 </id> ... </account> </accounts>
  rule [saved]:     <k> step(14) => .K ... </k> <stack> .List => ListItem(<accounts> A </accounts>) </stack> <accounts> A </accounts>
  rule [fresh]:     <k> step(15) => ?GAS:Int ... </k> ensures 0 <=Int ?GAS
  rule [rest]:      <k> step(16) ~> _ => .K </k>
endmodule
