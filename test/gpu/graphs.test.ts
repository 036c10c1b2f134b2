import { testAgreement } from '../support/graphAgreement.ts';

testAgreement('webgpu', 'webgpu', 0.001);
