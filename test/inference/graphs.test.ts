import { roundingTolerance, testAgreement } from '../support/graphAgreement.ts';

testAgreement('cpu', 'cpu', roundingTolerance);
// This shows that CUDA's graphs are the right function, but not that CUDA's kernels take them.
testAgreement('cuda', 'cpu', 0.005);
