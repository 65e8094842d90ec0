// NEEDS: clang
// RUN: run %s
// EXPECT: exit 0
// STDOUT: 3 x
// WHY: The program's definitions of optind and optarg override the library's.
#include <stdio.h>
#include <stdlib.h>
int optind; char*optarg; int getopt(int,char**,const char*);
int main(){char*v[]={"p","-a","x",0}; getopt(3,v,"a:"); printf("%d %s\n",optind,optarg);}
