//! A canvas with a chart whose items can be pointed at and picked.

use std::rc::Rc;

use yew::prelude::*;

use super::browser::SizeWatch;
use super::canvas::{Canvas, pointer};
use super::store::{self, use_store};
use super::widgets::tooltip;
use crate::picture::chart::Plot;
use crate::picture::{Stroke, Surface};

#[derive(Properties, PartialEq)]
pub struct Props {
    /// Makes the chart for a size. The chart is kept for as long as this is the same callback.
    pub make: Callback<(f32, f32), Rc<dyn Plot>>,
    pub picked: Option<usize>,
    pub onpick: Callback<usize>,
    /// The lines of an item's tooltip.
    pub describe: Callback<usize, Vec<String>>,
    pub label: &'static str,
}

#[function_component]
pub fn PlotView(props: &Props) -> Html {
    let ((_, state), element) = (use_store(|state| state.is_dark), use_node_ref());
    let (size, hover) = (use_state_eq(|| None), use_state_eq(|| None));
    let (watched, set_size) = (element.clone(), size.setter());
    use_effect_with((), move |()| {
        let canvas = Canvas::new(watched.cast().expect("it is rendered"));
        let watch = SizeWatch::new(&canvas.element.clone(), move || set_size.set(Some(canvas.size())));
        move || drop(watch)
    });
    let plot = use_memo((props.make.clone(), *size), |(make, size)| size.map(|size| make.emit(size)));
    let is_item = |&item: &usize| (*plot).as_ref().is_some_and(|plot| item < plot.items());
    let (picked, hovered) = (props.picked.filter(is_item), hover.filter(is_item));
    let (drawn, target, theme, area) = (plot.clone(), element.clone(), store::theme(&state), *size);
    use_effect(move || {
        let (Some(plot), Some(element), Some(size)) = (&*drawn, target.cast(), area) else { return };
        let mut canvas = Canvas::new(element);
        canvas.begin(size, theme.surface);
        plot.draw(&mut canvas, theme);
        for (item, colour) in [(picked, theme.active), (hovered, theme.text)] {
            if let Some(item) = item {
                canvas.circle(plot.place(item), 6.5, None, Some(Stroke::solid(colour, 2.0)));
            }
        }
    });
    let item_at = {
        let plot = plot.clone();
        move |event: &MouseEvent| (*plot).as_ref()?.item_at(pointer(event))
    };
    let (set_hover, clear_hover, pointed) = (hover.setter(), hover.setter(), item_at.clone());
    let items = (*plot).as_ref().map_or(0, |plot| plot.items());
    let onkeydown = props.onpick.filter_reform(move |event: KeyboardEvent| {
        let step = match event.key().as_str() {
            "ArrowLeft" | "ArrowUp" => -1,
            "ArrowRight" | "ArrowDown" => 1,
            _ => return None,
        };
        event.prevent_default();
        picked.map_or(Some(0), |item| item.checked_add_signed(step)).filter(|&item| item < items)
    });
    let onclick = props.onpick.filter_reform(move |event: MouseEvent| item_at(&event));
    let tip = hovered
        .zip((*plot).as_ref())
        .zip(*size)
        .map(|((item, plot), size)| tooltip(&props.describe.emit(item), plot.place(item), size));
    html! {
        <div class="plot items">
            <canvas
                ref={element}
                role="application"
                tabindex="0"
                aria-label={props.label}
                class={hovered.map(|_| "pointing")}
                onpointermove={move |event: PointerEvent| set_hover.set(pointed(&event))}
                onpointerleave={move |_| clear_hover.set(None)}
                onclick={move |event| { onclick.emit(event); }}
                onkeydown={move |event| { onkeydown.emit(event); }}
            />
            { tip.unwrap_or_default() }
        </div>
    }
}
