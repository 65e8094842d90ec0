; EXPECT: valid
; WHY: A struct refers to itself, and to an opaque type, through typed pointers.
; LLVM: 13 14
%struct.file = type opaque
%struct.node = type { i32, %struct.node*, %struct.file*, {}* }
@end = global %struct.node { i32 0, %struct.node* @end, %struct.file* null, {}* null }
define %struct.node* @next(%struct.node* %0) {
  %2 = getelementptr inbounds %struct.node, %struct.node* %0, i64 0, i32 1
  %3 = load %struct.node*, %struct.node** %2
  ret %struct.node* %3
}
