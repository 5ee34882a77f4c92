// The reference list of the methods text, in APA style.

import { createElement } from "page/util/dom.js";

/**
 * @typedef {object} Reference
 * @property {string} citation The in-text citation, without parentheses.
 * @property {string} authors
 * @property {string} title
 * @property {string} volume The journal and its volume.
 * @property {string} pages The issue, if any, and the pages.
 * @property {string} doi
 */

/** @type {Reference[]} In the order of the reference list. */
const references = [
  {
    citation: "Barachant et al., 2012",
    authors: "Barachant, A., Bonnet, S., Congedo, M., & Jutten, C.",
    title: "Multiclass brain–computer interface classification by Riemannian geometry",
    volume: "IEEE Transactions on Biomedical Engineering, 59",
    pages: "(4), 920–928",
    doi: "10.1109/TBME.2011.2172210",
  },
  {
    citation: "Freedman & Lane, 1983",
    authors: "Freedman, D., & Lane, D.",
    title: "A nonstochastic interpretation of reported significance levels",
    volume: "Journal of Business & Economic Statistics, 1",
    pages: "(4), 292–298",
    doi: "10.1080/07350015.1983.10509354",
  },
  {
    citation: "Fan & Lv, 2008",
    authors: "Fan, J., & Lv, J.",
    title: "Sure independence screening for ultrahigh dimensional feature space",
    volume: "Journal of the Royal Statistical Society B, 70",
    pages: "(5), 849–911",
    doi: "10.1111/j.1467-9868.2008.00674.x",
  },
  {
    citation: "Izhikevich, 2003",
    authors: "Izhikevich, E. M.",
    title: "Simple model of spiking neurons",
    volume: "IEEE Transactions on Neural Networks, 14",
    pages: "(6), 1569–1572",
    doi: "10.1109/TNN.2003.820440",
  },
  {
    citation: "Kasabov, 2014",
    authors: "Kasabov, N. K.",
    title:
      "NeuCube: A spiking neural network architecture for mapping, learning and understanding of spatio-temporal " +
      "brain data",
    volume: "Neural Networks, 52",
    pages: ", 62–76",
    doi: "10.1016/j.neunet.2014.01.006",
  },
  {
    citation: "Kasabov et al., 2013",
    authors: "Kasabov, N., Dhoble, K., Nuntalid, N., & Indiveri, G.",
    title: "Dynamic evolving spiking neural networks for on-line spatio- and spectro-temporal pattern recognition",
    volume: "Neural Networks, 41",
    pages: ", 188–201",
    doi: "10.1016/j.neunet.2012.11.014",
  },
  {
    citation: "Kennedy & Eberhart, 1997",
    authors: "Kennedy, J., & Eberhart, R. C.",
    title: "A discrete binary version of the particle swarm algorithm",
    volume: "IEEE International Conference on Systems, Man, and Cybernetics, 5",
    pages: ", 4104–4108",
    doi: "10.1109/ICSMC.1997.637339",
  },
  {
    citation: "Lancaster et al., 2007",
    authors:
      "Lancaster, J. L., Tordesillas-Gutiérrez, D., Martinez, M., Salinas, F., Evans, A., Zilles, K., " +
      "Mazziotta, J. C., & Fox, P. T.",
    title: "Bias between MNI and Talairach coordinates analyzed using the ICBM-152 brain template",
    volume: "Human Brain Mapping, 28",
    pages: "(11), 1194–1205",
    doi: "10.1002/hbm.20345",
  },
  {
    citation: "Maris & Oostenveld, 2007",
    authors: "Maris, E., & Oostenveld, R.",
    title: "Nonparametric statistical testing of EEG- and MEG-data",
    volume: "Journal of Neuroscience Methods, 164",
    pages: "(1), 177–190",
    doi: "10.1016/j.jneumeth.2007.03.024",
  },
  {
    citation: "Nichols & Holmes, 2002",
    authors: "Nichols, T. E., & Holmes, A. P.",
    title: "Nonparametric permutation tests for functional neuroimaging: A primer with examples",
    volume: "Human Brain Mapping, 15",
    pages: "(1), 1–25",
    doi: "10.1002/hbm.1058",
  },
  {
    citation: "Tashman, 2000",
    authors: "Tashman, L. J.",
    title: "Out-of-sample tests of forecasting accuracy: An analysis and review",
    volume: "International Journal of Forecasting, 16",
    pages: "(4), 437–450",
    doi: "10.1016/S0169-2070(00)00065-0",
  },
  {
    citation: "Tu et al., 2016",
    authors: "Tu, E., Kasabov, N., & Yang, J.",
    title:
      "Mapping temporal variables into the NeuCube for improved pattern recognition, predictive modeling, and " +
      "understanding of stream data",
    volume: "IEEE Transactions on Neural Networks and Learning Systems, 28",
    pages: "(6), 1305–1317",
    doi: "10.1109/TNNLS.2016.2536742",
  },
];

/**
 * Returns a heading and the reference of each work that `paragraphs` cite.
 * @param {string[]} paragraphs @returns {HTMLElement[]}
 */
export function createReferenceList(paragraphs) {
  const entries = references
    .filter(({ citation }) => paragraphs.some((paragraph) => paragraph.includes(citation)))
    .map(({ citation, authors, title, volume, pages, doi }) =>
      createElement(
        "span",
        { className: "reference" },
        `${authors} (${citation.slice(-4)}). ${title}. `,
        createElement("i", {}, volume),
        `${pages}. https://doi.org/${doi}`,
      ),
    );
  return [createElement("b", {}, "References"), ...entries];
}
